// Earlier questions, newest first. They outlive the window.

import * as vscode from "vscode";
import type { Question } from "./questions";

const KEY = "history";
const MAX_ENTRIES = 50;

interface Entry {
  title: string;
  summary: string;
  question: Question;
}

function origin(question: Question): string {
  if (question.kind === "query") return "search";
  return `${vscode.workspace.asRelativePath(vscode.Uri.parse(question.uri))}:${question.line + 1}`;
}

export class History {
  constructor(private readonly state: vscode.Memento) {}

  private get entries(): Entry[] {
    return this.state.get<Entry[]>(KEY, []);
  }

  /** `asked` is the question as it was before edits moved its place. */
  async add(entry: Entry, asked: Question): Promise<void> {
    const origins = [entry.question, asked].map(origin);
    const others = this.entries.filter(
      (old) => old.title !== entry.title || !origins.includes(origin(old.question)),
    );
    await this.state.update(KEY, [entry, ...others].slice(0, MAX_ENTRIES));
  }

  async pick(): Promise<Question | undefined> {
    const items = this.entries.map(({ title, summary, question }) => ({
      label: title,
      description: origin(question),
      detail: summary,
      question,
    }));
    const placeHolder = items.length ? "Search again" : "No searches yet";
    const picked = await vscode.window.showQuickPick(items, {
      placeHolder,
      matchOnDescription: true,
    });
    return picked?.question;
  }
}
