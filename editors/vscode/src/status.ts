// The status bar item.

import * as vscode from "vscode";

const LOOKS = {
  starting: { text: "$(loading~spin) xrefd", tooltip: "xrefd is starting" },
  ready: { text: "$(check) xrefd", tooltip: "xrefd is ready" },
  indexing: {
    text: "$(sync~spin) xrefd: indexing",
    tooltip: "Searches work meanwhile, more slowly",
  },
  stopped: { text: "$(error) xrefd: stopped", tooltip: "Click to start xrefd again" },
  missing: { text: "$(error) xrefd: not found", tooltip: "Click to look for xrefd again" },
};

export class Status implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem(
    "xrefd",
    vscode.StatusBarAlignment.Left,
  );

  show(state: keyof typeof LOOKS, progress?: { percentage?: number; message?: string }): void {
    const { text, tooltip } = LOOKS[state];
    const isDown = state === "stopped" || state === "missing";
    this.item.name = "xrefd";
    this.item.text = progress?.percentage === undefined ? text : `${text} ${progress.percentage}%`;
    this.item.tooltip = progress?.message ? `${progress.message}. ${tooltip}` : tooltip;
    this.item.accessibilityInformation = { label: `xrefd: ${state}` };
    this.item.command = isDown ? "xrefd.restart" : "xrefd.showLog";
    this.item.backgroundColor = isDown
      ? new vscode.ThemeColor("statusBarItem.errorBackground")
      : undefined;
    this.item.show();
  }

  dispose(): void {
    this.item.dispose();
  }
}
