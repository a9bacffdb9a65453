// VS Code keeps a document open after its file is deleted, so the server would still read it.

import { existsSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import {
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  type LanguageClient,
  type Middleware,
} from "vscode-languageclient/node";
import { isServed } from "./languages";

export function openDocument(file: string): vscode.TextDocument | undefined {
  return vscode.workspace.textDocuments.find(
    ({ uri }) => uri.scheme === "file" && uri.fsPath === file,
  );
}

/** Unsaved edits keep a file alive. */
export function isDeleted(file: string): boolean {
  return !existsSync(file) && !openDocument(file)?.isDirty;
}

export function isAtOrUnder(file: string, place: vscode.Uri): boolean {
  return file === place.fsPath || file.startsWith(place.fsPath + path.sep);
}

/** Closes such documents for the server, and opens them again at their next edit. */
export class DeletedDocuments implements vscode.Disposable {
  private readonly withdrawn = new WeakSet<vscode.TextDocument>();
  private watcher: vscode.FileSystemWatcher | undefined;

  constructor(private readonly client: () => LanguageClient | undefined) {}

  readonly middleware: Middleware = {
    didOpen: (document, next) => {
      this.watch();
      this.withdrawn.delete(document);
      return next(document);
    },
    didChange: async (change, next) => {
      const client = this.client();
      if (!client || !this.withdrawn.delete(change.document)) return next(change);
      const whole = client.code2ProtocolConverter.asOpenTextDocumentParams(change.document);
      await client.sendNotification(DidOpenTextDocumentNotification.type, whole);
    },
    didClose: async (document, next) => {
      if (!this.withdrawn.delete(document)) await next(document);
    },
  };

  async withdraw(under?: vscode.Uri): Promise<void> {
    const client = this.client();
    for (const document of vscode.workspace.textDocuments) {
      const file = document.uri.fsPath;
      if (!client?.isRunning() || (under && !isAtOrUnder(file, under))) continue;
      if (this.withdrawn.has(document) || !isServed(document) || !isDeleted(file)) continue;
      this.withdrawn.add(document);
      const closed = client.code2ProtocolConverter.asCloseTextDocumentParams(document);
      await client.sendNotification(DidCloseTextDocumentNotification.type, closed);
    }
  }

  dispose(): void {
    this.watcher?.dispose();
  }

  private watch(): void {
    if (this.watcher) return;
    this.watcher = vscode.workspace.createFileSystemWatcher("**/*", true, true);
    this.watcher.onDidDelete((uri) => this.withdraw(uri));
  }
}
