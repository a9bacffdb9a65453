// The commands that ask the user something first, or look at the editor.

import * as vscode from "vscode";
import { isServed } from "./languages";
import { inform } from "./notices";
import { ROLES } from "./protocol";
import { placeOfCursor } from "./questions";
import { allRows } from "./results";
import type { Server } from "./server";
import type { ReferencesView } from "./view";

export function servedEditor(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && isServed(editor.document) ? editor : undefined;
}

export async function findReferences(view: ReferencesView): Promise<void> {
  const editor = servedEditor();
  if (editor) await view.ask(placeOfCursor(editor));
  else inform("this kind of file is not read");
}

/** A file picks its own tree, but the folders of a multi-root workspace are searched together. */
function treeToSearch({ uri }: vscode.TextDocument): string | undefined {
  const isMultiRoot = (vscode.workspace.workspaceFolders?.length ?? 0) > 1;
  return isMultiRoot && vscode.workspace.getWorkspaceFolder(uri) ? undefined : uri.toString();
}

/** A key binding may give the query as its argument. */
export async function search(view: ReferencesView, given: unknown): Promise<void> {
  const editor = servedEditor();
  const typed =
    typeof given === "string"
      ? given
      : await vscode.window.showInputBox({
          title: "xrefd: Search",
          prompt: "Class::name, a flag, a message, comb.mux, or an OpenGrok query (defs:, path:)",
          value: view.failedQuery ?? (editor && placeOfCursor(editor).word),
        });
  const query = typed?.trim();
  if (query) await view.ask({ kind: "query", query, uri: editor && treeToSearch(editor.document) });
}

export async function filterByRole(view: ReferencesView): Promise<void> {
  const rows = allRows(view.results);
  const items = ROLES.map((role) => ({
    label: role,
    description: rows.filter((row) => row.role === role).length.toLocaleString("en"),
    picked: view.filter.roles.includes(role),
  }));
  const picked = await vscode.window.showQuickPick(items, {
    canPickMany: true,
    placeHolder: "Roles to show (none for all)",
  });
  if (picked) view.setFilter({ ...view.filter, roles: picked.map((item) => item.label) });
}

export async function filterByPath(view: ReferencesView): Promise<void> {
  const paths = await vscode.window.showInputBox({
    title: "xrefd: Filter by Path",
    prompt: "Parts of paths to show, between spaces. * is a wildcard; - in front leaves out",
    placeHolder: "Target/ARM CodeGen/*.cpp -unittests",
    value: view.filter.paths,
  });
  if (paths !== undefined) view.setFilter({ ...view.filter, paths: paths.trim() });
}

export async function switchSourceHeader(server: Server): Promise<void> {
  const document = servedEditor()?.document;
  const client = document && (await server.running());
  if (!client) return;
  const identifier = client.code2ProtocolConverter.asTextDocumentIdentifier(document);
  const other = await client.sendRequest<string | null>(
    "textDocument/switchSourceHeader",
    identifier,
  );
  if (other) await vscode.window.showTextDocument(vscode.Uri.parse(other));
  else inform("no matching source or header");
}
