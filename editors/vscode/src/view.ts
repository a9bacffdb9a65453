// The References view: the current answer, its filter, and moving through it.

import * as vscode from "vscode";
import type { History } from "./history";
import { findLine } from "./lines";
import type { Result } from "./protocol";
import { withSlowNotice } from "./progress";
import { Provider } from "./provider";
import { type Question, send, subject } from "./questions";
import {
  type Filter,
  filtered,
  heading,
  isFiltering,
  listing,
  NO_FILTER,
  summary,
} from "./results";
import type { Server } from "./server";
import { buildTree, type Node, type Target } from "./tree";

const VIEW = "xrefd.references";

interface Answer {
  question: Question;
  title: string;
  results: Result[];
  /** Whether a source was edited since. */
  isStale: boolean;
}

export async function openTarget({ uri, range, text }: Target, preserveFocus: boolean) {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
  const { start, end } = range;
  const line =
    (text === undefined ? undefined : findLine(document, start.line, text)) ?? start.line;
  const selection = new vscode.Range(
    line,
    start.character,
    line + end.line - start.line,
    end.character,
  );
  await vscode.window.showTextDocument(document, { selection, preserveFocus, preview: true });
}

export class ReferencesView implements vscode.Disposable {
  private readonly tree = new Provider();
  private readonly view = vscode.window.createTreeView(VIEW, {
    treeDataProvider: this.tree,
    showCollapseAll: true,
  });
  private answer: Answer | undefined;
  private pending: vscode.CancellationTokenSource | undefined;
  // The view's own selection lags behind keys pressed in quick succession.
  private current: Node | undefined;
  private moves: Promise<unknown> = Promise.resolve();
  filter: Filter = NO_FILTER;

  constructor(
    private readonly server: Server,
    private readonly history: History,
  ) {
    this.view.onDidChangeSelection(({ selection }) => (this.current = selection[0]));
  }

  get results(): Result[] {
    return this.answer?.results ?? [];
  }

  /** A new question drops the filter, which would otherwise hide rows by surprise. */
  async ask(question: Question, filter = NO_FILTER): Promise<void> {
    const results = await this.fetch(question);
    if (!results) return;
    const titles = results.map((result) => result.title);
    const asked = subject(question);
    const title = titles.length > 1 ? `${asked} (${titles.length} symbols)` : (titles[0] ?? asked);
    this.answer = { question, title, results, isStale: false };
    // A view that opens asks for its nodes, and must not be sent new ones at the same moment.
    if (!this.view.visible) await vscode.commands.executeCommand(`${VIEW}.focus`);
    this.setFilter(filter);
    await vscode.commands.executeCommand(`${VIEW}.focus`);
    await this.history.add({ title, summary: summary(results), question });
  }

  async refresh(): Promise<void> {
    if (this.answer) await this.ask(this.answer.question, this.filter);
  }

  setFilter(filter: Filter): void {
    this.filter = filter;
    this.render(false);
  }

  expandAll(): void {
    this.render(true);
  }

  markStale(): void {
    if (!this.answer || this.answer.isStale) return;
    this.answer.isStale = true;
    this.showHeading(this.answer);
  }

  async copy(): Promise<void> {
    if (!this.answer) return;
    await vscode.env.clipboard.writeText(listing(this.answer.title, this.results, this.filter));
    vscode.window.setStatusBarMessage("Copied the listing", 3000);
  }

  move(step: 1 | -1): Promise<unknown> {
    const move = () => this.moveNow(step);
    return (this.moves = this.moves.then(move, move));
  }

  dispose(): void {
    this.pending?.cancel();
    this.view.dispose();
  }

  private async moveNow(step: 1 | -1): Promise<void> {
    const rows = this.tree.roots.flatMap((node) => node.rows());
    const from = this.current?.rows()[0];
    // From a file or a function, the next row is its own first one.
    const offset = step === 1 && from !== this.current ? 0 : step;
    const index = from ? rows.indexOf(from) + offset : Math.min(step, 0);
    const row = rows.at(index % rows.length);
    if (!row?.target) return;
    await this.view.reveal(row);
    this.current = row;
    await openTarget(row.target, false);
  }

  /** Undefined when there is nothing new to show. */
  private async fetch(question: Question): Promise<Result[] | undefined> {
    this.pending?.cancel();
    const pending = (this.pending = new vscode.CancellationTokenSource());
    const { token } = pending;
    const client = await this.server.running();
    if (!client) return undefined;
    try {
      const reply = await withSlowNotice(
        client,
        `xrefd: finding ${subject(question)}`,
        pending,
        (workDoneToken) => send(client, question, workDoneToken, token),
      );
      if (token.isCancellationRequested) return undefined;
      if (reply) return reply.results;
      const nothing =
        question.kind === "query" ? `nothing matches ${question.query}` : "no name here";
      void vscode.window.showInformationMessage(`xrefd: ${nothing}`);
    } catch (error) {
      const message = error instanceof Error ? error.message : String(error);
      if (!token.isCancellationRequested) void vscode.window.showErrorMessage(`xrefd: ${message}`);
    }
    return undefined;
  }

  private render(unfoldAll: boolean): void {
    if (!this.answer) return;
    void vscode.commands.executeCommand("setContext", "xrefd.hasAnswer", true);
    void vscode.commands.executeCommand("setContext", "xrefd.isFiltered", isFiltering(this.filter));
    this.current = undefined;
    this.tree.show(buildTree(filtered(this.results, this.filter), unfoldAll));
    this.showHeading(this.answer);
  }

  private showHeading({ title, results, isStale }: Answer): void {
    const stale = isStale
      ? ["Sources were edited since this search: refresh to see the changes."]
      : [];
    this.view.message = [...heading(title, results, this.filter), ...stale].join("\n");
  }
}
