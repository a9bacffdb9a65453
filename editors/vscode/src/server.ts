// The server's life: found, started when first needed, restarted, stopped.

import * as os from "node:os";
import * as vscode from "vscode";
import {
  LanguageClient,
  type Middleware,
  type ProgressToken,
  State,
} from "vscode-languageclient/node";
import { SELECTOR } from "./languages";
import { findProgram, HOW_TO_INSTALL } from "./program";
import { Status } from "./status";

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("xrefd");
}

export class Server {
  readonly log = vscode.window.createOutputChannel("xrefd", { log: true });
  private readonly status = new Status();
  private started: Promise<LanguageClient | undefined> | undefined;

  /** Undefined when the server cannot run. The user has then been told why. */
  start(): Promise<LanguageClient | undefined> {
    return (this.started ??= this.launch());
  }

  /** For a command of the user's, which is worth another try after a failure. */
  async running(): Promise<LanguageClient | undefined> {
    const wasStarted = this.started !== undefined;
    const client = await this.start();
    const isUp = client !== undefined && client.state !== State.Stopped;
    return isUp || !wasStarted ? client : this.restart();
  }

  restart(): Promise<LanguageClient | undefined> {
    return (this.started = this.stop().then(() => this.launch()));
  }

  async restartIfStarted(): Promise<void> {
    if (this.started) await this.restart();
  }

  async dispose(): Promise<void> {
    await this.stop();
    this.status.dispose();
    this.log.dispose();
  }

  private async stop(): Promise<void> {
    const client = await this.started;
    // A server that does not answer is killed by the client, which then rejects.
    await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
  }

  private async launch(): Promise<LanguageClient | undefined> {
    const name = settings().get<string>("path") || "xrefd";
    const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
    const command = await findProgram(name, folder?.uri.fsPath);
    if (command === null) {
      this.status.show("missing");
      void this.explainMissing(name);
      return undefined;
    }
    this.log.info(`Starting ${command} serve`);
    const client = new LanguageClient(
      "xrefd",
      "xrefd",
      // Not in the workspace, from which Python could import modules.
      { command, args: ["serve"], options: { cwd: os.homedir() } },
      {
        documentSelector: SELECTOR,
        outputChannel: this.log,
        initializationOptions: () => ({
          features: settings().get("features"),
          includeUndecided: settings().get("includeUndecided"),
        }),
        synchronize: { configurationSection: "xrefd" },
        middleware: { handleWorkDoneProgress: this.indexingInStatusBar() },
      },
    );
    client.onDidChangeState(({ newState }) => {
      if (newState === State.Running) this.status.show("ready");
      else this.status.show(newState === State.Starting ? "starting" : "stopped");
    });
    try {
      await client.start();
      return client;
    } catch (error) {
      this.log.error(`${command} did not start: ${String(error)}`);
      this.status.show("stopped");
      return undefined;
    }
  }

  private indexingInStatusBar(): Middleware["handleWorkDoneProgress"] {
    const indexing = new Set<ProgressToken>();
    return (token, progress, next) => {
      if (progress.kind === "begin" && progress.title === "Indexing") indexing.add(token);
      if (!indexing.has(token)) return next(token, progress);
      if (progress.kind !== "end") return this.status.show("indexing", progress);
      indexing.delete(token);
      if (indexing.size === 0) this.status.show("ready");
      next(token, progress); // the client forgets the token
    };
  }

  private async explainMissing(name: string): Promise<void> {
    const where = vscode.env.remoteName ? " on the remote machine" : "";
    const message = `Cannot find "${name}"${where}. ${HOW_TO_INSTALL}`;
    this.log.error(message);
    const choice = await vscode.window.showErrorMessage(message, "Open Setting", "Try Again");
    if (choice === "Try Again") await this.restart();
    else if (choice)
      await vscode.commands.executeCommand("workbench.action.openSettings", "xrefd.path");
  }
}
