// Getting answers from the server, one question at a time.

import * as vscode from "vscode";
import { Freshness } from "./freshness";
import { complain, inform, messageOf } from "./notices";
import { withSlowNotice } from "./progress";
import type { Result } from "./protocol";
import { type Question, send, subject, upToDate, withSymbol } from "./questions";
import { titleOf } from "./results";
import type { Server } from "./server";
import { pathOf, Snapshot } from "./snapshot";

export interface Answer {
  question: Question;
  title: string;
  results: Result[];
  snapshot: Snapshot;
  freshness: Freshness;
}

/** The files that a click may lead into, those of the certain rows first. */
function filesWithPlaces(results: Result[]): string[] {
  const files = [...results.flatMap((r) => r.files), ...results.flatMap((r) => r.undecided)];
  const uris = [
    ...files.filter((file) => file.groups.length > 0).map((file) => file.uri),
    ...results.flatMap((result) =>
      result.related.flatMap((other) => (other.location ?? other.libraryLocation)?.uri ?? []),
    ),
    ...results.flatMap((result) => (result.faces ?? []).map((face) => face.location.uri)),
  ];
  return [...new Set(uris)].map(pathOf);
}

export class Asker implements vscode.Disposable {
  private pending: vscode.CancellationTokenSource | undefined;
  /** The last question, if it was a query that got no answer. The search box offers it again. */
  failedQuery: string | undefined;

  constructor(private readonly server: Server) {}

  /** Cancels the question before. Undefined when there is nothing new to show. */
  async ask(asked: Question, earlier?: Answer): Promise<Answer | undefined> {
    this.pending?.cancel();
    const pending = (this.pending = new vscode.CancellationTokenSource());
    const { token } = pending;
    this.failedQuery = asked.kind === "query" ? asked.query : undefined;
    const client = await this.server.running();
    if (!client) return undefined;
    const freshness = new Freshness();
    try {
      const question = await upToDate(asked, earlier);
      const snapshot = new Snapshot();
      const results = await withSlowNotice(
        client,
        `xrefd: finding ${subject(question)}`,
        pending,
        (workDoneToken) => send(client, question, workDoneToken, token),
      );
      if (results.length > 0 && !token.isCancellationRequested) {
        this.failedQuery = undefined;
        snapshot.addFromDisk(filesWithPlaces(results));
        const title = titleOf(subject(question), results);
        return { question: withSymbol(question, results), title, results, snapshot, freshness };
      }
      if (!token.isCancellationRequested) inform("no name here");
    } catch (error) {
      const edit = { "Edit Query": () => vscode.commands.executeCommand("xrefd.search") };
      if (!token.isCancellationRequested) complain(messageOf(error), this.failedQuery ? edit : {});
    }
    freshness.dispose();
    return undefined;
  }

  dispose(): void {
    this.pending?.cancel();
  }
}
