// Progress and a Cancel button for slow searches.

import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { type LanguageClient, WorkDoneProgress } from "vscode-languageclient/node";

// A notice for every search would only flicker.
const SLOW_MILLISECONDS = 700;

export async function withSlowNotice<T>(
  client: LanguageClient,
  title: string,
  source: vscode.CancellationTokenSource,
  start: (workDoneToken: string) => Promise<T>,
): Promise<T> {
  let notice: vscode.Progress<{ message?: string }> | undefined;
  const workDoneToken = randomUUID();
  const listener = client.onProgress(WorkDoneProgress.type, workDoneToken, (progress) => {
    if (progress.kind === "report") notice?.report({ message: progress.message });
  });
  const work = start(workDoneToken);
  const timer = setTimeout(() => {
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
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
