// The status bar item.

import * as vscode from "vscode";
import type { ProgressToken } from "vscode-languageclient";
import { Indexing, type Progress } from "./indexing";

const LOOKS = {
  starting: { text: "$(loading~spin) xrefd", tooltip: "xrefd is starting" },
  ready: { text: "$(check) xrefd", tooltip: "xrefd is ready" },
  indexing: {
    text: "$(sync~spin) xrefd: indexing",
    tooltip: "Searches work meanwhile, more slowly",
  },
  silent: { text: "$(error) xrefd: no answer", tooltip: "Click to start xrefd again" },
  stopped: { text: "$(error) xrefd: stopped", tooltip: "Click to start xrefd again" },
  missing: { text: "$(error) xrefd: not found", tooltip: "Click to look for xrefd again" },
};

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "xrefd",
    vscode.StatusBarAlignment.Left,
  );
  private indexing = new Indexing();
  /** Whether there is no server, nor one on its way. */
  isDown = false;

  show(state: keyof typeof LOOKS, message?: string): void {
    if (state === "starting") this.indexing = new Indexing();
    const { text, tooltip } = LOOKS[state];
    this.isDown = state === "stopped" || state === "missing";
    const isAmiss = this.isDown || state === "silent";
    this.item.name = "xrefd";
    this.item.text = state === "indexing" ? `${text} ${this.indexing.percentage}%` : text;
    this.item.tooltip = message ? `${message}. ${tooltip}` : tooltip;
    this.item.accessibilityInformation = { label: `xrefd: ${state}` };
    this.item.command = isAmiss ? "xrefd.restart" : "xrefd.showLog";
    this.item.backgroundColor = isAmiss
      ? new vscode.ThemeColor("statusBarItem.errorBackground")
      : undefined;
    this.item.show();
  }

  /** False unless the progress is of indexing, which the item shows. */
  takeProgress(token: ProgressToken, progress: Progress): boolean {
    if (!this.indexing.take(token, progress)) return false;
    this.show(this.indexing.percentage === undefined ? "ready" : "indexing", progress.message);
    return true;
  }

  dispose(): void {
    this.item.dispose();
  }
}
