// The commands that fill the Program view.

import * as vscode from "vscode";
import { servedEditor } from "./commands";
import { inform } from "./notices";
import { ROLES } from "./protocol";
import type { ProgramView } from "./trees";

/** The little that is used of the built-in Git extension. */
interface Git {
  getAPI(version: 1): {
    repositories: Repository[];
    getRepository(uri: vscode.Uri): Repository | null;
  };
}

interface Repository {
  diffWith(ref: string, path: string): Promise<string>;
}

function cursor(): object | undefined {
  const editor = servedEditor();
  if (!editor) return void inform("this kind of file is not read");
  const { line, character } = editor.selection.start;
  return { textDocument: { uri: editor.document.uri.toString() }, position: { line, character } };
}

function setting<T>(name: string): T | undefined {
  return vscode.workspace.getConfiguration("xrefd").get<T>(name);
}

export async function showCalls(view: ProgramView, method: "callers" | "callees"): Promise<void> {
  const place = cursor();
  const options = { depth: setting("calls.depth"), wide: setting("calls.wide") };
  if (place) await view.ask(method, { ...place, ...options });
}

export async function findPaths(view: ProgramView): Promise<void> {
  const place = cursor();
  const typed =
    place &&
    (await vscode.window.showInputBox({
      title: "xrefd: Find Chains of Calls",
      prompt: "From the function at the cursor to this symbol. A role may follow",
      placeHolder: "Block::Size write",
    }));
  const words = typed?.trim().split(/\s+/) ?? [];
  const roles = ROLES.filter((role) => words.slice(1).includes(role));
  const to = words.slice(0, words.length - roles.length).join(" ");
  if (to) await view.ask("paths", { ...place, to, roles, wide: setting("calls.wide") });
}

async function uncommitted(uri: vscode.Uri | undefined): Promise<string | undefined> {
  const extension = vscode.extensions.getExtension<Git>("vscode.git");
  try {
    const git = (await extension?.activate())?.getAPI(1);
    const repository = (uri && git?.getRepository(uri)) ?? git?.repositories[0];
    return await repository?.diffWith("HEAD", ".");
  } catch {
    return undefined; // Git is switched off
  }
}

/** Of the diff in the editor, or else of all that is not committed. */
export async function showImpact(view: ProgramView): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  const isDiff = document?.languageId === "diff";
  const diff = isDiff ? document.getText() : await uncommitted(document?.uri);
  if (diff === undefined) return inform("open a diff, or a folder that Git knows");
  const uri = servedEditor()?.document.uri.toString();
  await view.ask("impact", { diff, textDocument: uri && { uri } });
}

/** In the file or folder that was clicked, or else in the editor's file. */
export async function findUnused(view: ProgramView, clicked: unknown): Promise<void> {
  const uri = (clicked instanceof vscode.Uri ? clicked : servedEditor()?.document.uri)?.toString();
  await view.ask("unused", uri ? { within: [uri] } : {});
}
