// The sources as they were at a search, from which its rows are followed through later changes.

import * as fs from "node:fs/promises";
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import { isServed } from "./languages";
import { follow, type Found, originIn } from "./spots";

// Beyond this, a row is followed by its own line's text alone.
const MAX_BYTES = 32 * 1024 * 1024;

export interface Target extends Location {
  /** The line as the server saw it. */
  text?: string;
}

export function pathOf(uri: string): string {
  return vscode.Uri.parse(uri).fsPath;
}

function split(text: string): string[] {
  return text.split(/\r\n?|\n/);
}

export function linesOf(document: vscode.TextDocument): string[] {
  return split(document.getText());
}

export class Snapshot {
  private readonly texts = new Map<string, string | Buffer>();
  private reading: Promise<void> | undefined;

  /** The server answers for the open documents as they are when it is asked. */
  constructor() {
    for (const document of vscode.workspace.textDocuments.filter(isServed)) {
      this.texts.set(document.uri.fsPath, document.getText());
    }
  }

  addFromDisk(files: string[]): void {
    this.reading = this.read(files.filter((file) => !this.texts.has(file)));
  }

  async locate({ uri, range, text }: Target): Promise<[vscode.TextDocument, Found]> {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    const file = document.uri.fsPath;
    if (!this.texts.has(file)) await this.reading;
    // Without its NULs, UTF-16 has the same lines and words.
    const kept = this.texts.get(file)?.toString().replaceAll("\0", "");
    const [before, now] = [kept === undefined ? undefined : split(kept), linesOf(document)];
    const { line, character: start } = range.start;
    const old = text ?? (before ?? now)[line] ?? "";
    const end = range.end.line === line ? range.end.character : old.length;
    return [document, follow(originIn(before, { line, start, end }, old), now)];
  }

  private async read(files: string[]): Promise<void> {
    let room = MAX_BYTES;
    for (const file of files) {
      const bytes = await fs.readFile(file).catch(() => undefined);
      room -= bytes?.length ?? 0;
      if (room < 0) return;
      if (bytes) this.texts.set(file, bytes);
    }
  }
}
