// The panel that shows calls as a diagram. `page/draw.mts` runs inside it.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import type { Picture } from "./protocol";

export class Diagram implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;

  constructor(
    private readonly extension: vscode.Uri,
    private readonly open: (location: Location) => unknown,
  ) {}

  show(title: string, picture: Picture, notes: string[]): void {
    this.panel?.dispose();
    const folder = vscode.Uri.joinPath(this.extension, "dist");
    const { webview } = (this.panel = vscode.window.createWebviewPanel(
      "xrefd.diagram",
      title,
      vscode.ViewColumn.Beside,
      { enableScripts: true, localResourceRoots: [folder] },
    ));
    const locations = new Map(Object.entries(picture.locations));
    webview.onDidReceiveMessage(({ node }: { node?: string }) => {
      const location = node === undefined ? undefined : locations.get(node);
      const all = [...notes, ...picture.notes];
      if (location) this.open(location);
      else if (!node) void webview.postMessage({ source: picture.mermaid, notes: all });
    });
    const nonce = randomUUID();
    const script = webview.asWebviewUri(vscode.Uri.joinPath(folder, "draw.js")).toString();
    const policy = `default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-${nonce}'`;
    webview.html = `<!DOCTYPE html>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <style>.node { cursor: pointer } .node:focus { outline: 2px solid }</style>
      <div id="diagram"></div><ul id="notes"></ul>
      <script nonce="${nonce}" src="${script}"></script>`;
  }

  dispose(): void {
    this.panel?.dispose();
  }
}
