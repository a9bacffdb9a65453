// Whether an answer still holds: what has changed since its search, in the editor or on disk.

import * as fs from "node:fs/promises";
import * as vscode from "vscode";
import { isAtOrUnder, isDeleted, openDocument } from "./deleted";
import { detectLanguage, hasSourceName } from "./detect";
import { isServed } from "./languages";

async function isSource({ path, fsPath }: vscode.Uri): Promise<boolean> {
  if (hasSourceName(path)) return true;
  if (!/\.(md|opt|pd)$/.test(path)) return false;
  const text = await fs.readFile(fsPath, "latin1").catch(() => "");
  return detectLanguage(path, () => text) !== undefined;
}

export class Freshness implements vscode.Disposable {
  isStale = false;
  /** Of the answer's files. */
  readonly deleted = new Set<string>();
  private files: string[] = [];
  private onChange: ((haveFilesChanged: boolean) => void) | undefined;
  private readonly listeners: vscode.Disposable;

  /** It listens from the start of the search, during which the user may type. */
  constructor() {
    const watcher = vscode.workspace.createFileSystemWatcher("**/*");
    this.listeners = vscode.Disposable.from(
      watcher,
      watcher.onDidChange((uri) => this.onWritten(uri)),
      watcher.onDidCreate((uri) => this.onWritten(uri).then(() => this.recheck(uri))),
      watcher.onDidDelete((uri) => {
        if (hasSourceName(uri.path) && isDeleted(uri.fsPath)) this.markStale();
        this.recheck(uri);
      }),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.markStale()),
      vscode.workspace.onDidChangeTextDocument(({ document, contentChanges }) => {
        if (contentChanges.length > 0 && isServed(document)) this.markStale();
      }),
    );
  }

  follow(files: string[], onChange: (haveFilesChanged: boolean) => void): void {
    this.files = files;
    this.onChange = onChange;
  }

  markStale(): void {
    if (this.isStale) return;
    this.isStale = true;
    this.onChange?.(false);
  }

  /** Looks whether the answer's files at or under this place still exist. */
  recheck(place: vscode.Uri): void {
    const changed = this.files.filter(
      (file) => isAtOrUnder(file, place) && isDeleted(file) !== this.deleted.has(file),
    );
    if (changed.length === 0) return;
    for (const file of changed) if (!this.deleted.delete(file)) this.deleted.add(file);
    this.isStale = true;
    this.onChange?.(true);
  }

  dispose(): void {
    this.onChange = undefined;
    this.listeners.dispose();
  }

  private async onWritten(uri: vscode.Uri): Promise<void> {
    if (this.isStale) return;
    // Saving changes nothing that the server saw, and a reload counts as an edit.
    const document = openDocument(uri.fsPath);
    if (document && isServed(document)) return;
    if (this.files.includes(uri.fsPath) || (await isSource(uri))) this.markStale();
  }
}
