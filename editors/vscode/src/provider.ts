// Hands the nodes to VS Code.

import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { Node } from "./tree";

// VS Code (seen in 1.114) asks for the children of open nodes in batches, with a timer for each
// node. A reply that comes before the last timer has fired starts the next batch too early, and a
// file then shows another's rows. So each batch waits a little, and what VS Code took is checked.
// A busy window gets the nodes again, with a longer wait each time.
const BATCH_MILLISECONDS = [40, 150, 400, 1000];
const CHECK_MILLISECONDS = 1000;

export class Provider implements vscode.TreeDataProvider<Node> {
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;
  private batch: Promise<void> | undefined;
  private check: NodeJS.Timeout | undefined;
  private attempt = 0;
  private hasGivenRoots = false;
  private given = new WeakSet<Node>();
  /** Open nodes that VS Code was given. If it shows them, it asks for their children. */
  private readonly unasked = new Set<Node>();
  private roots: Node[] = [];

  show(roots: Node[]): void {
    this.roots = roots;
    this.send(0);
  }

  async getChildren(node?: Node): Promise<Node[]> {
    const wait = BATCH_MILLISECONDS[this.attempt];
    await (this.batch ??= sleep(wait).then(() => this.endBatchSoon()));
    const children = node ? node.children : this.roots;
    if (node) this.unasked.delete(node);
    else this.hasGivenRoots = true;
    for (const child of children) {
      if (child.isOpen && !this.given.has(child)) this.unasked.add(child);
      this.given.add(child);
    }
    return children;
  }

  getParent(node: Node): Node | undefined {
    return node.parent;
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const { None, Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
    return {
      ...node.item(),
      id: `${this.attempt}:${node.id}`, // under its old id, a node would keep the wrong rows
      collapsibleState: node.children.length === 0 ? None : node.isOpen ? Expanded : Collapsed,
      command: node.target && { command: "xrefd.open", title: "Open", arguments: [node.target] },
    };
  }

  private endBatchSoon(): void {
    setImmediate(() => (this.batch = undefined));
    clearTimeout(this.check);
    this.check = setTimeout(() => {
      const next = this.attempt + 1;
      if (this.unasked.size > 0 && next < BATCH_MILLISECONDS.length) this.send(next);
    }, CHECK_MILLISECONDS);
  }

  private send(attempt: number): void {
    this.attempt = attempt;
    this.given = new WeakSet();
    this.unasked.clear();
    // A view asks by itself when it first opens. Told of a change as well, it would draw a second
    // time from its cache, with no wait between batches.
    if (this.hasGivenRoots) this.changed.fire(undefined);
  }
}
