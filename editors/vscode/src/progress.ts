// Progress and a Cancel button for slow searches.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { type LanguageClient, WorkDoneProgress } from "vscode-languageclient/node";
import { inert } from "./notices";

// A notice for every search would only flicker.
const SLOW_MILLISECONDS = 700;

export async function withSlowNotice<T>(
  client: LanguageClient,
  title: string,
  source: vscode.CancellationTokenSource,
  start: (workDoneToken: string) => Promise<T>,
): Promise<T> {
  let notice: vscode.Progress<{ message: string; increment: number }> | undefined;
  let shown = 0;
  const workDoneToken = randomUUID();
  const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (progress) => {
    // Not the server's count of files, which starts again when a file changes during the search.
    const percentage = progress.kind === "report" ? (progress.percentage ?? 0) : 0;
    if (!notice || percentage <= shown) return;
    notice.report({ message: `${percentage}%`, increment: percentage - shown });
    shown = percentage;
  });
  const work = start(workDoneToken);
  const timer = setTimeout(() => {
    const location = vscode.ProgressLocation.Notification;
    const options = { location, title: inert(title), cancellable: true };
    void vscode.window.withProgress(options, (progress, token) => {
      notice = progress;
      token.onCancellationRequested(() => source.cancel());
      return Promise.allSettled([work]);
    });
  }, SLOW_MILLISECONDS);
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    listener.dispose();
  }
}
