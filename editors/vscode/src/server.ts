// The server's life: found, started when first needed, restarted, stopped.

import * as vscode from "vscode";
import { type LanguageClient, State } from "vscode-languageclient/node";
import { Client } from "./client";
import { DeletedDocuments } from "./deleted";
import { SELECTOR } from "./languages";
import { complain } from "./notices";
import { findProgram, HOW_TO_INSTALL } from "./program";
import { type Linking, Status } from "./status";

// A slow machine may need longer, so the program is only reported, not ended.
const SILENT_SECONDS = 10;

function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("xrefd");
}

/** Opens the tab whose value counts. In a remote window, the User tab lacks this setting. */
function openPathSetting(): Thenable<unknown> {
  const isInWorkspace =
    vscode.workspace.isTrusted && settings().inspect("path")?.workspaceValue !== undefined;
  const tab = isInWorkspace ? "Workspace" : vscode.env.remoteName ? "Remote" : "Global";
  const query = "@id:xrefd.path";
  return vscode.commands.executeCommand(`workbench.action.open${tab}Settings`, { query });
}

export class Server {
  readonly log = vscode.window.createOutputChannel("xrefd", { log: true });
  private readonly status = new Status();
  private readonly deleted = new DeletedDocuments(() => this.client);
  private client: Client | undefined;
  private started: Promise<Client | undefined> | undefined;
  /** Aborted by a restart, which must not wait for a program that hangs. */
  private run = new AbortController();

  /** Undefined when the server cannot run. The user has then been told why. */
  async start(): Promise<LanguageClient | undefined> {
    const started = (this.started ??= this.launch(this.run.signal));
    const client = await started;
    return started === this.started ? client : this.start();
  }

  /** For a command of the user's, which is worth another try after a failure. */
  async running(): Promise<LanguageClient | undefined> {
    const hadFailed = this.status.isDown;
    const client = await (hadFailed ? this.restart() : this.start());
    await this.deleted.withdraw();
    return client;
  }

  restart(): Promise<LanguageClient | undefined> {
    const stopped = this.stop();
    const { signal } = (this.run = new AbortController());
    this.status.show("starting");
    this.started = stopped.then(() => this.launch(signal));
    return this.start();
  }

  async restartIfStarted(): Promise<void> {
    if (this.started) await this.restart();
  }

  async dispose(): Promise<void> {
    await this.stop();
    this.deleted.dispose();
    this.status.dispose();
    this.log.dispose();
  }

  private async stop(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    this.run.abort();
    await client?.retire();
  }

  private async launch(signal: AbortSignal): Promise<Client | undefined> {
    const name = settings().get<string>("path") || "xrefd";
    const folder = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0] : undefined;
    const command = await findProgram(name, folder?.uri.fsPath);
    if (signal.aborted) return undefined;
    if (command === null) {
      const where = vscode.env.remoteName ? " on the remote machine" : "";
      this.explain("missing", `Cannot find "${name}"${where}. ${HOW_TO_INSTALL}`);
      return undefined;
    }
    this.log.info(`Starting ${command} serve`);
    const client = (this.client = this.createClient(command, signal));
    const silence = setTimeout(() => {
      const message = `${command} has not answered in ${SILENT_SECONDS} seconds.`;
      this.explain("silent", `${message} Does xrefd.path name the right program?`);
    }, SILENT_SECONDS * 1000);
    const isUp = await new Promise<boolean>((resolve) => {
      signal.addEventListener("abort", () => resolve(false));
      void client.launch().then(resolve);
    });
    clearTimeout(silence);
    return isUp ? client : undefined;
  }

  private createClient(command: string, signal: AbortSignal): Client {
    const client = new Client(
      command,
      {
        documentSelector: SELECTOR,
        outputChannel: this.log,
        initializationOptions: () => ({
          features: settings().get("features"),
          includeUndecided: settings().get("includeUndecided"),
          includeLibraryUses: settings().get("includeLibraryUses"),
          libraries: settings().get("libraries"),
          link: settings().get("link"),
          profile: settings().get("profile"),
        }),
        synchronize: { configurationSection: "xrefd" },
        middleware: {
          ...this.deleted.middleware,
          handleWorkDoneProgress: (token, progress, next) => {
            const isIndexing = !signal.aborted && this.status.takeProgress(token, progress);
            // The end is passed on, so that the client forgets the token.
            if (!isIndexing || progress.kind === "end") next(token, progress);
          },
        },
      },
      (message) => this.explain("stopped", message),
    );
    client.registerFeature({
      fillClientCapabilities: (capabilities) => {
        capabilities.experimental = { xrefdStatus: true };
      },
      initialize: () => undefined,
      getState: () => ({ kind: "static" }),
      clear: () => undefined,
    });
    client.onNotification("xrefd/status", (linking: Linking) => {
      if (!signal.aborted) this.status.takeLinking(linking);
    });
    client.onDidChangeState(({ newState }) => {
      if (signal.aborted) return;
      if (newState === State.Running) this.status.show("ready");
      else this.status.show(newState === State.Starting ? "starting" : "stopped");
    });
    return client;
  }

  private explain(state: "missing" | "silent" | "stopped", message: string): void {
    this.status.show(state);
    this.log.error(message);
    complain(message, {
      "Open Setting": openPathSetting,
      "Try Again": () => this.restart(),
      ...(state !== "missing" && { "Show Log": () => this.log.show() }),
    });
  }
}
