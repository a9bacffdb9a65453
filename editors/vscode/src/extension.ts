// The entry point: wires the server, the view and the commands together.

import * as vscode from "vscode";
import type { Location } from "vscode-languageclient";
import { filterByPath, filterByRole, findReferences, search, switchSourceHeader } from "./commands";
import { History } from "./history";
import { detectLanguages, isServed } from "./languages";
import { NO_FILTER } from "./results";
import { Server } from "./server";
import type { Target } from "./snapshot";
import { findPaths, findUnused, showCalls, showImpact } from "./treeCommands";
import { ProgramView } from "./trees";
import { ReferencesView } from "./view";

let active: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (active = new Server());
  const history = new History(context.workspaceState);
  const view = new ReferencesView(server, history);
  const program = new ProgramView(server, context.extensionUri);
  const commands = {
    findReferences: () => findReferences(view),
    search: (query: unknown) => search(view, query),
    filterByRole: () => filterByRole(view),
    filterByPath: () => filterByPath(view),
    clearFilters: () => view.setFilter(NO_FILTER),
    next: () => view.move(1),
    previous: () => view.move(-1),
    refresh: () => view.refresh(),
    expandAll: () => view.expandAll(),
    copy: () => view.copy(),
    open: (target: Target) => view.open(target, true),
    history: async () => {
      const question = await history.pick();
      if (question) await view.ask(question);
    },
    showCallers: () => showCalls(program, "callers"),
    showCallees: () => showCalls(program, "callees"),
    findPaths: () => findPaths(program),
    showImpact: () => showImpact(program),
    findUnused: (clicked: unknown) => findUnused(program, clicked),
    showDiagram: () => program.showDiagram(),
    openItem: (location: Location) => program.open(location, true),
    switchSourceHeader: () => switchSourceHeader(server),
    showLog: () => server.log.show(),
    restart: async () => void (await server.restart()),
  };
  // A window with no compiler sources never starts the server.
  const startFor = (document: vscode.TextDocument) => {
    if (!isServed(document)) return;
    void server.start();
    void vscode.commands.executeCommand("setContext", "xrefd.isStarted", true);
  };
  context.subscriptions.push(
    view,
    program,
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`xrefd.${name}`, run),
    ),
    vscode.workspace.onDidOpenTextDocument(startFor),
    vscode.workspace.onDidChangeConfiguration((change) => {
      // What the server offers is settled when it starts.
      if (["xrefd.path", "xrefd.features"].some((name) => change.affectsConfiguration(name))) {
        void server.restartIfStarted();
      }
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restartIfStarted()),
    detectLanguages(),
  );
  vscode.workspace.textDocuments.forEach(startFor);
}

export async function deactivate(): Promise<void> {
  await active?.dispose();
}
