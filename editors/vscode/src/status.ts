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
  linking: {
    text: "$(check) xrefd: linking",
    tooltip: "Searches work meanwhile, and those for common names get faster",
  },
  silent: { text: "$(error) xrefd: no answer", tooltip: "Click to start xrefd again" },
  stopped: { text: "$(error) xrefd: stopped", tooltip: "Click to start xrefd again" },
  missing: { text: "$(error) xrefd: not found", tooltip: "Click to look for xrefd again" },
};

/** The parameters of `xrefd/status`. */
export interface Linking {
  root: string;
  linked: number;
  linking: boolean;
}

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "xrefd",
    vscode.StatusBarAlignment.Left,
  );
  private indexing = new Indexing();
  /** The share that is linked, for each tree that is being linked. */
  private readonly shares = new Map<string, number>();
  /** Whether there is no server, nor one on its way. */
  isDown = false;

  show(state: keyof typeof LOOKS, message?: string): void {
    if (state === "starting") {
      this.indexing = new Indexing();
      this.shares.clear();
    }
    if (state === "ready" && this.shares.size > 0) state = "linking";
    const linked = Math.floor(100 * Math.min(...this.shares.values()));
    const percentage = state === "indexing" ? this.indexing.percentage : linked;
    const { text, tooltip } = LOOKS[state];
    this.isDown = state === "stopped" || state === "missing";
    const isAmiss = this.isDown || state === "silent";
    this.item.name = "xrefd";
    this.item.text = state === "indexing" || state === "linking" ? `${text} ${percentage}%` : text;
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

  takeLinking({ root, linked, linking }: Linking): void {
    if (linking) this.shares.set(root, linked);
    else this.shares.delete(root);
    if (!this.isDown && this.indexing.percentage === undefined) this.show("ready");
  }

  dispose(): void {
    this.item.dispose();
  }
}
