// Stepping through the rows of a list, and going on from the same place when the list changes.

export interface Stop {
  /** The symbol and section, since several may list one place. */
  list: string;
  uri: string;
  line: number;
  character: number;
}

/** Where the walk's row is after edits. */
export interface Moved {
  line: number;
  character: number;
  isGone: boolean;
}

function fileOf({ list, uri }: Stop): string {
  return `${uri} ${list}`;
}

function compare(a: Stop | Moved, b: Stop | Moved): number {
  return a.line - b.line || a.character - b.character;
}

export class Walk {
  /** A row's index, or half a step before it. */
  private at = -0.5;

  constructor(private readonly stops: readonly Stop[]) {}

  /** The row that the walk is on, or just before. */
  get index(): number | undefined {
    const index = Math.ceil(this.at);
    return this.at >= 0 && index < this.stops.length ? index : undefined;
  }

  goTo(index: number, isOnRow: boolean): void {
    this.at = isOnRow ? index : index - 0.5;
  }

  /** The next row's index, around the ends. */
  step(step: 1 | -1): number | undefined {
    const { length } = this.stops;
    if (length === 0) return undefined;
    const index = step === 1 ? Math.floor(this.at) + 1 : Math.ceil(this.at) - 1;
    return (this.at = (index + length) % length);
  }

  /** Goes on at the other walk's row or, where this list lacks it, just before what followed. */
  resume(other: Walk, moved?: Moved): void {
    const current = other.index === undefined ? undefined : other.stops[other.index];
    if (!current) {
      if (other.at >= 0) this.goTo(this.stops.length, false);
      return;
    }
    const place = moved ?? current;
    const [next] = this.stops
      .filter((stop) => fileOf(stop) === fileOf(current) && compare(stop, place) >= 0)
      .sort(compare);
    if (next) {
      const isSame = compare(next, place) === 0 && !moved?.isGone && Number.isInteger(other.at);
      return this.goTo(this.stops.indexOf(next), isSame);
    }
    const files = this.stops.map(fileOf);
    const last = files.lastIndexOf(fileOf(current));
    const listed = new Set(files);
    const later = other.stops
      .slice(other.index)
      .map(fileOf)
      .find((file) => listed.has(file));
    this.goTo(last >= 0 ? last + 1 : later ? files.indexOf(later) : files.length, false);
  }
}
