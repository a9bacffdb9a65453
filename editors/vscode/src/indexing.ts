// How far indexing is, as one figure for all the trees of a workspace.

import type {
  ProgressToken,
  WorkDoneProgressBegin,
  WorkDoneProgressEnd,
  WorkDoneProgressReport,
} from "vscode-languageclient";

export type Progress = WorkDoneProgressBegin | WorkDoneProgressReport | WorkDoneProgressEnd;

export class Indexing {
  private readonly trees = new Map<ProgressToken, number>();
  private readonly unfinished = new Set<ProgressToken>();
  private highest = 0;

  /** Undefined while no tree is being indexed. It holds its place when a tree joins. */
  get percentage(): number | undefined {
    return this.unfinished.size > 0 ? this.highest : undefined;
  }

  /** False for the progress of anything else. */
  take(token: ProgressToken, progress: Progress): boolean {
    if (progress.kind === "begin" && progress.title === "Indexing") {
      if (this.unfinished.size === 0) {
        this.trees.clear();
        this.highest = 0;
      }
      this.unfinished.add(token);
    }
    if (!this.unfinished.has(token)) return false;
    if (progress.kind === "end") this.unfinished.delete(token);
    this.trees.set(token, progress.kind === "end" ? 100 : (progress.percentage ?? 0));
    const sum = [...this.trees.values()].reduce((a, b) => a + b);
    this.highest = Math.max(this.highest, Math.floor(sum / this.trees.size));
    return true;
  }
}
