// The Program view: callers, callees, chains of calls, a diff's impact, or unused code.

import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import { isDeleted } from "./deleted";
import { Diagram } from "./diagram";
import { complain, inform, messageOf } from "./notices";
import { withSlowNotice } from "./progress";
import type { Item, Tree } from "./protocol";
import { paragraph } from "./results";
import type { Server } from "./server";
import { pathOf, Snapshot } from "./snapshot";

const VIEW = "xrefd.program";
// A larger tree opens folded.
const MAX_UNFOLDED = 200;

function everyItem(items: Item[]): Item[] {
  return items.flatMap((item) => [item, ...everyItem(item.children)]);
}

export class ProgramView implements vscode.TreeDataProvider<Item>, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changed.event;
  private readonly view = vscode.window.createTreeView(VIEW, {
    treeDataProvider: this,
    showCollapseAll: true,
  });
  private readonly diagram: Diagram;
  private pending: vscode.CancellationTokenSource | undefined;
  private tree: Tree | undefined;
  private snapshot = new Snapshot();
  private isFolded = false;

  constructor(
    private readonly server: Server,
    extension: vscode.Uri,
  ) {
    this.diagram = new Diagram(extension, (location) => this.open(location, false));
  }

  /** Cancels the question before. */
  async ask(method: string, params: object): Promise<void> {
    this.pending?.cancel();
    const pending = (this.pending = new vscode.CancellationTokenSource());
    const client = await this.server.running();
    if (!client) return;
    const snapshot = new Snapshot();
    try {
      const tree = await withSlowNotice(client, `xrefd: ${method}`, pending, (workDoneToken) =>
        client.sendRequest<Tree | null>(
          `xrefd/${method}`,
          { ...params, workDoneToken },
          pending.token,
        ),
      );
      if (tree && !pending.token.isCancellationRequested) await this.show(tree, snapshot);
    } catch (error) {
      if (!pending.token.isCancellationRequested) complain(messageOf(error));
    }
  }

  showDiagram(): void {
    if (this.tree?.diagram) this.diagram.show(this.tree.title, this.tree.diagram, this.tree.notes);
  }

  async open(location: Location, preserveFocus: boolean): Promise<void> {
    if (isDeleted(pathOf(location.uri))) return inform("this file was deleted");
    const [document, { line, start, end, fate }] = await this.snapshot.locate(location);
    if (fate === "gone") inform("this place is no longer here; ask again to see the changes");
    const selection = new vscode.Range(line, start, line, end);
    // From the diagram, the code must not take the diagram's place.
    const viewColumn = preserveFocus ? undefined : vscode.ViewColumn.One;
    await vscode.window.showTextDocument(document, { preserveFocus, selection, viewColumn });
  }

  getChildren(item?: Item): Item[] {
    return item ? item.children : (this.tree?.items ?? []);
  }

  getTreeItem(item: Item): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    const isFolded = this.isFolded && !this.tree?.items.includes(item);
    const state = item.children.length === 0 ? None : isFolded ? Collapsed : Expanded;
    const shown = new vscode.TreeItem({ label: item.label }, state);
    shown.description = item.detail;
    shown.tooltip = `${item.label}\n${item.detail}`;
    if (item.location) {
      shown.command = { command: "xrefd.openItem", title: "Open", arguments: [item.location] };
    }
    return shown;
  }

  dispose(): void {
    this.pending?.cancel();
    this.diagram.dispose();
    this.view.dispose();
  }

  private async show(tree: Tree, snapshot: Snapshot): Promise<void> {
    const items = everyItem(tree.items);
    const places = [...items.flatMap((item) => item.location ?? [])];
    places.push(...Object.values(tree.diagram?.locations ?? {}));
    snapshot.addFromDisk([...new Set(places.map((place) => pathOf(place.uri)))]);
    [this.tree, this.snapshot, this.isFolded] = [tree, snapshot, items.length > MAX_UNFOLDED];
    await vscode.commands.executeCommand("setContext", "xrefd.hasTree", true);
    await vscode.commands.executeCommand("setContext", "xrefd.hasDiagram", tree.diagram !== null);
    this.view.message = paragraph([tree.title, ...tree.notes.map((note) => `Note: ${note}`)]);
    this.changed.fire();
    await vscode.commands.executeCommand(`${VIEW}.focus`);
  }
}
