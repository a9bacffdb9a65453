// Finding a name again after its file has changed. editors/nvim/lua/xrefd/spots.lua does the same.
//
// Text alone cannot tell identical lines apart. So the search starts from a landmark, the nearest
// line above that both texts hold exactly once, and compares the words from there to the next one.

import { diffArrays } from "diff";

export interface Spot {
  line: number;
  start: number;
  end: number;
}

export interface Origin extends Spot {
  /** The line that the columns count in. */
  text: string;
  /** The file as it was, or a part of it. */
  lines: readonly string[];
  /** Where the spot's line is among them. */
  index: number;
}

export interface Found extends Spot {
  /** `edited`: the name is there, in a changed line. `gone`: the spot is about where it was. */
  fate: "same" | "edited" | "gone";
}

interface Token {
  text: string;
  line: number;
  start: number;
}

// Only ASCII counts, so that neither spacing nor the file's encoding makes a difference.
const TOKEN = /\w+|[!-~]/g;
const DIFF_MILLISECONDS = 1000;
const LINES_KEPT = 60;

function keyOf(line: string): string {
  return line.match(TOKEN)?.join(" ") ?? "";
}

function tokensOf(text: string, line: number): Token[] {
  const words = [...text.matchAll(TOKEN)].map((word) => ({
    text: word[0],
    line,
    start: word.index,
  }));
  return [...words, { text: "\n", line, start: text.length }];
}

function tokensBetween(lines: readonly string[], from: number, to: number): Token[] {
  return lines.slice(from, to).flatMap((text, offset) => tokensOf(text, from + offset));
}

function uniqueLines(lines: readonly string[]): Map<string, number> {
  const places = new Map<string, number>();
  lines.map(keyOf).forEach((key, line) => places.set(key, places.has(key) ? -1 : line));
  return new Map([...places].filter(([key, line]) => line >= 0 && /\w/.test(key)));
}

/** Each landmark's line before and now, in the order of before. */
function landmarks(before: readonly string[], now: readonly string[]): [number, number][] {
  const places = uniqueLines(now);
  return [...uniqueLines(before)].flatMap(([key, line]) => {
    const place = places.get(key);
    return place === undefined ? [] : [[line, place]];
  });
}

/** Where the token at `index` went, or else what took its place. */
function counterpart(before: Token[], index: number, now: Token[]): [Token | undefined, boolean] {
  const texts = (tokens: Token[]) => tokens.map((token) => token.text);
  const changes = diffArrays(texts(before), texts(now), { timeout: DIFF_MILLISECONDS });
  let [passedBefore, passedNow] = [0, 0];
  for (const { added, removed, count } of changes ?? []) {
    if (!added && index < passedBefore + count) {
      if (!removed) return [now[passedNow + index - passedBefore], true];
      break;
    }
    if (!added) passedBefore += count;
    if (!removed) passedNow += count;
  }
  return [now[passedNow] ?? now.at(-1), false];
}

export function follow(origin: Origin, now: readonly string[]): Found {
  const { line, start, end, text, index } = origin;
  const before = origin.lines.with(index, text);
  if (before.slice(0, index + 1).every((old, at) => old === now[line - index + at])) {
    return { line, start, end, fate: "same" };
  }
  const lost: Found = { line: Math.min(line, now.length - 1), start: 0, end: 0, fate: "gone" };
  const marks = landmarks(before, now);
  const mark = marks.findLast(([old]) => old <= index);
  if (!mark && index !== line) return lost; // a part of a file need not hold its top
  const [from, fromNow] = mark ?? [0, 0];
  const to = marks.find(([old]) => old > index)?.[0] ?? before.length;
  const toNow = marks.reduce(
    (nearest, [, place]) => (place > fromNow - (mark ? 0 : 1) ? Math.min(nearest, place) : nearest),
    now.length,
  );
  const tokens = tokensBetween(before, from, to);
  const at = tokens.findIndex(
    (token) =>
      token.line === index && (token.start + token.text.length > start || token.text === "\n"),
  );
  const [found, isKept] = counterpart(tokens, at, tokensBetween(now, fromNow, toNow));
  if (!found) return { ...lost, line: fromNow };
  if (!isKept) return { line: found.line, start: found.start, end: found.start, fate: "gone" };
  const shift = found.start - (tokens[at]?.start ?? 0);
  const fate = keyOf(now[found.line] ?? "") === keyOf(text) ? "same" : "edited";
  return {
    line: found.line,
    start: Math.max(start + shift, 0),
    end: Math.max(end + shift, 0),
    fate,
  };
}

/** `lines` is the whole file, if it is known. It is of no use unless it holds the spot's line. */
export function originIn(lines: readonly string[] | undefined, spot: Spot, text: string): Origin {
  const old = lines?.[spot.line];
  return lines && old !== undefined && keyOf(old) === keyOf(text)
    ? { ...spot, text, lines, index: spot.line }
    : { ...spot, text, lines: [text], index: 0 };
}

/** Small enough to store: the lines above the spot, then once more those that are not unique. */
export function abridged(origin: Origin): Origin {
  const first = Math.max(origin.index - LINES_KEPT, 0);
  const kept = origin.lines.slice(first, origin.index + 1);
  const unique = uniqueLines(origin.lines);
  const below = origin.lines.slice(origin.index + 1, origin.index + 1 + LINES_KEPT / 10);
  const repeated = [...kept, ...below].filter(
    (line) => /\w/.test(line) && !unique.has(keyOf(line)),
  );
  return { ...origin, lines: [...kept, ...below, ...repeated], index: origin.index - first };
}
