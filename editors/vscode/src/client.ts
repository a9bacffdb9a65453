// One run of the server program. Its failures are told in a sentence; the rest goes to the log.

import { once } from "node:events";
import * as os from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import {
  CloseAction,
  type CloseHandlerResult,
  ErrorAction,
  LanguageClient,
  type LanguageClientOptions,
  type MessageTransports,
} from "vscode-languageclient/node";
import { complain, messageOf } from "./notices";

const LAST_WORDS_LENGTH = 200;
const EXIT_MILLISECONDS = 1000;

export class Client extends LanguageClient {
  private readonly crashes = this.createDefaultErrorHandler();
  private hasRun = false;
  private isRetired = false;
  private stderr = "";
  private ending: Promise<string> | undefined;

  constructor(
    private readonly command: string,
    options: LanguageClientOptions,
    private readonly onFailure: (message: string) => void,
  ) {
    // Not in the workspace, from which Python could import modules.
    const program = { command, args: ["serve"], options: { cwd: os.homedir() } };
    super("xrefd", "xrefd", program, {
      ...options,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => this.onClosed(),
      },
    });
  }

  /** Whether it came up. With a program that hangs, this settles only once it is retired. */
  async launch(): Promise<boolean> {
    try {
      await this.start();
      this.hasRun = true;
    } catch (error) {
      await this.fail("did not start", messageOf(error));
    }
    return this.hasRun;
  }

  /** Ends the process in any state. The library kills one that does not answer, and rejects. */
  async retire(): Promise<void> {
    this.isRetired = true;
    await this.dispose().catch((error: unknown) => this.outputChannel.warn(messageOf(error)));
  }

  /** The library would put a stack trace into a notice, even for a message cut off by a restart. */
  override error(message: string, data?: unknown, isShown: boolean | "force" = true): void {
    const isExpected = this.isRetired || !this.isRunning();
    super.error(message, isExpected && data ? messageOf(data) : data, false);
    if (isShown === true && !isExpected) {
      const cause = data ? ` ${messageOf(data)}` : "";
      complain(message + cause, { "Show Log": () => this.outputChannel.show() });
    }
  }

  protected override async createMessageTransports(encoding: string): Promise<MessageTransports> {
    const transports = await super.createMessageTransports(encoding);
    const child = this.serverProcess;
    if (!child) return transports;
    if (this.isRetired) child.kill("SIGKILL");
    this.stderr = "";
    child.stderr?.on("data", (chunk) => (this.stderr = (this.stderr + chunk).slice(-4096)));
    this.ending = once(child, "close").then(
      ([code, signal]) => (signal ? `it was ended by ${signal}` : `it exited with code ${code}`),
      messageOf,
    );
    return transports;
  }

  private async onClosed(): Promise<CloseHandlerResult> {
    if (this.hasRun && !this.isRetired) {
      const { action } = await this.crashes.closed();
      if (action === CloseAction.Restart) return { action, handled: true };
      await this.fail("keeps stopping", "it closed the connection");
    }
    return { action: CloseAction.DoNotRestart, handled: true };
  }

  private async fail(what: string, whileAlive: string): Promise<void> {
    const cause = await Promise.race([
      this.ending ?? whileAlive,
      sleep(EXIT_MILLISECONDS, whileAlive),
    ]);
    const lastWords = this.stderr.trim().split("\n").at(-1)?.slice(0, LAST_WORDS_LENGTH);
    const said = lastWords ? `, saying "${lastWords}"` : "";
    if (!this.isRetired) this.onFailure(`${this.command} ${what}: ${cause}${said}.`);
  }
}
