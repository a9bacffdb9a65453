// The References view: the current answer, its filter, and moving through it.

import * as vscode from "vscode";
import { type Answer, Asker } from "./asker";
import { isDeleted } from "./deleted";
import type { History } from "./history";
import { inform } from "./notices";
import type { Result } from "./protocol";
import { Provider } from "./provider";
import type { Question } from "./questions";
import {
  allFiles,
  changeNotes,
  type Filter,
  filtered,
  heading,
  isFiltering,
  listing,
  NO_FILTER,
  paragraph,
  summary,
  withFiles,
} from "./results";
import type { Server } from "./server";
import { pathOf, Snapshot, type Target } from "./snapshot";
import { buildTree, type Node } from "./tree";
import { type Moved, Walk } from "./walk";

const VIEW = "xrefd.references";
// A checkout deletes files one by one.
const REDRAW_MILLISECONDS = 100;

export class ReferencesView implements vscode.Disposable {
  private readonly tree = new Provider();
  private readonly view = vscode.window.createTreeView(VIEW, {
    treeDataProvider: this.tree,
    showCollapseAll: true,
  });
  private readonly asker: Asker;
  private answer: Answer | undefined;
  private rows: Node[] = [];
  // The view's own selection lags behind keys pressed in quick succession.
  private walk = new Walk([]);
  private isMoving = false;
  private nextRow: Node | undefined;
  private redraw: NodeJS.Timeout | undefined;
  private isUnfolded = false;
  filter: Filter = NO_FILTER;

  constructor(
    server: Server,
    private readonly history: History,
  ) {
    this.asker = new Asker(server);
    this.view.onDidChangeSelection(({ selection: [node] }) => {
      const first = node?.rows()[0];
      const index = first ? this.rows.indexOf(first) : -1;
      // From a file or a function, the next row is its own first one.
      if (index >= 0 && !this.isMoving) this.walk.goTo(index, first === node);
    });
  }

  /** Without the files that were deleted since the search. */
  get results(): Result[] {
    if (!this.answer) return [];
    const { results, freshness } = this.answer;
    if (freshness.deleted.size === 0) return results;
    return withFiles(results, (file) => (freshness.deleted.has(pathOf(file.uri)) ? [] : [file]));
  }

  get failedQuery(): string | undefined {
    return this.asker.failedQuery;
  }

  /** A new question drops the filter, which would otherwise hide rows by surprise. */
  async ask(question: Question): Promise<void> {
    const answer = await this.asker.ask(question);
    if (!answer) return;
    [this.filter, this.isUnfolded, this.walk] = [NO_FILTER, false, new Walk([])];
    await this.show(answer, question);
  }

  async refresh(): Promise<void> {
    const earlier = this.answer;
    const answer = earlier && (await this.asker.ask(earlier.question, earlier));
    if (answer) await this.show(answer, earlier.question, await this.currentRowNow(earlier));
  }

  setFilter(filter: Filter): void {
    [this.filter, this.isUnfolded] = [filter, false];
    this.render();
  }

  expandAll(): void {
    this.isUnfolded = true;
    this.render();
  }

  async copy(): Promise<void> {
    if (!this.answer) return;
    const text = listing(this.answer.title, this.results, this.filter, this.changes);
    await vscode.env.clipboard.writeText(text);
    vscode.window.setStatusBarMessage("Copied the listing", 3000);
  }

  async open(target: Target, preserveFocus: boolean): Promise<void> {
    const { snapshot = new Snapshot(), freshness } = this.answer ?? {};
    const uri = vscode.Uri.parse(target.uri);
    // VS Code reports no changes outside the workspace, or where watching is switched off.
    if (isDeleted(uri.fsPath)) {
      freshness?.recheck(uri);
      return inform(`${vscode.workspace.asRelativePath(uri)} was deleted`);
    }
    const options = { preserveFocus, preview: true };
    const { start, end } = target.range;
    if (target.text === undefined && end.line === 0 && end.character === 0) {
      return void (await vscode.window.showTextDocument(uri, options));
    }
    const [document, found] = await snapshot.locate(target);
    if (found.fate !== "same" || found.line !== start.line) freshness?.markStale();
    if (found.fate === "gone") inform("this use is no longer here; refresh to see the changes");
    const selection = new vscode.Range(found.line, found.start, found.line, found.end);
    await vscode.window.showTextDocument(document, { ...options, selection });
  }

  /** Keys pressed faster than files open are all counted, and only the last row is shown. */
  async move(step: 1 | -1): Promise<void> {
    this.nextRow = this.rows[this.walk.step(step) ?? -1];
    if (this.isMoving) return;
    this.isMoving = true;
    try {
      for (let row; (row = this.nextRow);) {
        this.nextRow = undefined;
        await this.view.reveal(row);
        if (row.target && !this.nextRow) await this.open(row.target, false);
      }
    } finally {
      this.isMoving = false;
    }
  }

  dispose(): void {
    clearTimeout(this.redraw);
    this.answer?.freshness.dispose();
    this.asker.dispose();
    this.view.dispose();
  }

  private get changes(): string[] {
    const freshness = this.answer?.freshness;
    return freshness ? changeNotes(freshness.isStale, freshness.deleted.size) : [];
  }

  private async currentRowNow({ snapshot }: Answer): Promise<Moved | undefined> {
    const target = this.rows[this.walk.index ?? -1]?.target;
    if (target?.text === undefined || isDeleted(pathOf(target.uri))) return undefined;
    const [, { line, start, fate }] = await snapshot.locate(target);
    return { line, character: start, isGone: fate === "gone" };
  }

  private async show(answer: Answer, asked: Question, moved?: Moved): Promise<void> {
    const { title, results, question, freshness } = answer;
    this.answer?.freshness.dispose();
    this.answer = answer;
    const files = [...new Set(allFiles(results).map((file) => file.uri))].map(pathOf);
    freshness.follow(files, (haveFilesChanged) => {
      if (!haveFilesChanged) return this.showHeading();
      clearTimeout(this.redraw);
      this.redraw = setTimeout(() => this.render(), REDRAW_MILLISECONDS);
    });
    this.render(moved);
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    await this.history.add({ title, summary: summary(results), question }, asked);
  }

  private render(moved?: Moved): void {
    if (!this.answer) return;
    clearTimeout(this.redraw);
    void vscode.commands.executeCommand("setContext", "xrefd.hasAnswer", true);
    void vscode.commands.executeCommand("setContext", "xrefd.isFiltered", isFiltering(this.filter));
    const roots = buildTree(filtered(this.results, this.filter), this.isUnfolded);
    this.rows = roots.flatMap((node) => node.rows());
    this.nextRow = undefined;
    const earlier = this.walk;
    this.walk = new Walk(this.rows.flatMap((row) => row.stop ?? []));
    this.walk.resume(earlier, moved);
    this.tree.show(roots);
    this.showHeading();
  }

  private showHeading(): void {
    if (!this.answer) return;
    const lines = [...heading(this.answer.title, this.results, this.filter), ...this.changes];
    this.view.message = paragraph(lines);
  }
}
