// Messages to the user.

import * as vscode from "vscode";

/** VS Code makes `[label](command:…)` in a notice a link, and ours quote queries and programs. */
export function inert(text: string): string {
  return text.replaceAll("](", "] (");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function inform(message: string): void {
  void vscode.window.showInformationMessage(inert(`xrefd: ${message}`));
}

/** Each action is a button. */
export function complain(message: string, actions: Record<string, () => unknown> = {}): void {
  void vscode.window
    .showErrorMessage(inert(`xrefd: ${message}`), ...Object.keys(actions))
    .then((choice) => choice && actions[choice]?.());
}
