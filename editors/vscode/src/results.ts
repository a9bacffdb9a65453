// Filtering, counting and wording of results. Nothing here needs the editor.

import * as querystring from "node:querystring";
import type { File, Group, Result, Role, Row } from "./protocol";

export interface Filter {
  /** Empty for all roles. */
  roles: readonly Role[];
  /** Parts of paths, between spaces. `*` is a wildcard; `-` in front leaves files out. */
  paths: string;
}

export const NO_FILTER: Filter = { roles: [], paths: "" };

export function isFiltering(filter: Filter): boolean {
  return filter.roles.length > 0 || filter.paths !== "";
}

function pathTest(paths: string): (path: string) => boolean {
  const words = paths.split(/\s+/).filter((word) => word !== "" && word !== "-");
  const pattern = (word: string) =>
    new RegExp(word.replace(/[\\^$.+?()[\]{}|]/g, "\\$&").replace(/\*+/g, ".*"), "i");
  const wanted = words.filter((word) => !word.startsWith("-")).map(pattern);
  const unwanted = words.filter((word) => word.startsWith("-")).map((w) => pattern(w.slice(1)));
  return (path) =>
    (wanted.length === 0 || wanted.some((part) => part.test(path))) &&
    !unwanted.some((part) => part.test(path));
}

export function filtered(results: Result[], filter: Filter): Result[] {
  const keepsPath = pathTest(filter.paths);
  const keepsRow = (row: Row) =>
    filter.roles.length === 0 || (row.role !== null && filter.roles.includes(row.role));
  const groups = (file: File) =>
    file.groups
      .map((group) => ({ ...group, rows: group.rows.filter(keepsRow) }))
      .filter((group) => group.rows.length > 0);
  return withFiles(results, (file) => {
    if (!keepsPath(file.path)) return [];
    if (matchesByPath(file)) return filter.roles.length === 0 ? [file] : [];
    const kept = groups(file);
    return kept.length > 0 ? [{ ...file, groups: kept }] : [];
  });
}

export function withFiles(results: Result[], replace: (file: File) => File[]): Result[] {
  return results.map((result) => ({
    ...result,
    files: result.files.flatMap(replace),
    undecided: result.undecided.flatMap(replace),
  }));
}

export function matchesByPath(file: File): boolean {
  return file.groups.length === 0;
}

export function allFiles(results: Result[]): File[] {
  return results.flatMap((result) => [...result.files, ...result.undecided]);
}

export function rowsIn(files: File[]): Row[] {
  return files.flatMap((file) => file.groups.flatMap((group) => group.rows));
}

/** A place counts once, though each symbol of its name may list it. */
function distinctRows(files: File[]): Row[] {
  const places = new Map<string, Row>();
  for (const file of files) {
    for (const row of rowsIn([file])) {
      places.set(`${row.range.start.line}:${row.range.start.character}:${file.uri}`, row);
    }
  }
  return [...places.values()];
}

function decidedRows(results: Result[]): Row[] {
  return distinctRows(results.flatMap((result) => result.files));
}

function undecidedRows(results: Result[]): Row[] {
  return distinctRows(results.flatMap((result) => result.undecided));
}

export function allRows(results: Result[]): Row[] {
  return [...decidedRows(results), ...undecidedRows(results)];
}

function entryCount(results: Result[]): number {
  return allRows(results).length + allFiles(results).filter(matchesByPath).length;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Such as "12 references in 2 files (1 likely), 3 undecided". */
export function summary(results: Result[]): string {
  const files = results.flatMap((result) => result.files);
  const byPath = files.filter(matchesByPath).length;
  if (byPath > 0 && byPath === files.length) return counted(byPath, "file");
  const rows = decidedRows(results);
  const likely = rows.filter((row) => row.certainty === "likely").length;
  const undecided = undecidedRows(results).length;
  const fileCount = new Set(files.map((file) => file.uri)).size - byPath;
  return (
    `${counted(rows.length, "reference")} in ${counted(fileCount, "file")}` +
    (likely ? ` (${likely.toLocaleString("en")} likely)` : "") +
    (undecided ? `, ${undecided.toLocaleString("en")} undecided` : "") +
    (byPath ? `, ${counted(byPath, "file")} by path alone` : "")
  );
}

/** What an answer is called. An OpenGrok query has a result for each tree. */
export function titleOf(asked: string, results: Result[]): string {
  const symbols = results.filter((result) => result.symbol).length;
  return symbols > 1 ? `${asked} (${symbols} symbols)` : (results[0]?.title ?? asked);
}

/** What sets one of several results apart: its symbol, and its tree if theirs differ. */
export function labelOf({ title, root }: Result, all: Result[]): string {
  if (!root || all.every((other) => other.root === root)) return title;
  return `${querystring.unescape(root.slice(root.lastIndexOf("/") + 1))} › ${title}`;
}

/** What has happened to the sources since a search. */
export function changeNotes(isStale: boolean, deletedFiles: number): string[] {
  return [
    ...(isStale ? ["Sources were edited since this search: refresh to see the changes"] : []),
    ...(deletedFiles ? [`Left out: ${counted(deletedFiles, "deleted file")}`] : []),
  ];
}

/** The lines above a list: what it holds, and every reason why it may not be complete. */
export function heading(title: string, results: Result[], filter: Filter): string[] {
  const shown = filtered(results, filter);
  const lines = [`${title}: ${summary(shown)}`];
  if (isFiltering(filter)) {
    const total = entryCount(results);
    const hidden = (total - entryCount(shown)).toLocaleString("en");
    const terms = [filter.roles.join(", "), filter.paths && `path ${filter.paths}`];
    const described = terms.filter(Boolean).join("; ");
    lines.push(`Filter (${described}) hides ${hidden} of ${counted(total, "row")}`);
  }
  const notes = new Set(results.flatMap((result) => result.notes));
  return [...lines, ...[...notes].map((note) => `Note: ${note}`)];
}

/** A view's message cannot break lines, so each becomes a sentence, and a sign marks the warnings. */
export function paragraph(lines: string[]): string {
  return lines.map((line) => (/[.?]$/.test(line) ? line : `${line}.`)).join(" ⚠\u00a0");
}

/** What sets a row apart from a plain, certain use. */
export function caveats(row: Row): string[] {
  return [
    row.certainty === "likely" && "likely",
    row.viaMacro && `via macro ${row.viaMacro}`,
    row.viaBase && `via base ${row.viaBase}`,
    row.viaInstance && `in ${row.viaInstance}`,
    row.implicit && "implicit",
    row.how,
  ].filter((caveat): caveat is string => Boolean(caveat));
}

export function isCallable(group: Group): boolean {
  return /function|method|constructor/.test(group.kind ?? "");
}

export function groupName(group: Group): string {
  return group.name === null ? "(top level)" : group.name + (isCallable(group) ? "()" : "");
}

// A side bar shows about forty characters, and the match must be among them.
const MAX_BEFORE_MATCH = 20;
const MAX_AFTER_MATCH = 160;

/** The row's line, cut so that the match stays in sight, and the match's place in it. */
export function excerpt(row: Row): { text: string; start: number; end: number } {
  const { start, end } = row.range;
  const matchEnd = end.line === start.line ? end.character : row.text.length;
  const squeezed = (text: string) => text.replace(/\s+/g, " ");
  const lead = [...squeezed(row.text.slice(0, start.character)).trimStart()];
  const tail = lead.slice(-MAX_BEFORE_MATCH).join("");
  const before = lead.length > MAX_BEFORE_MATCH ? `…${tail.replace(/^\w*\s+(?=\S)/, "")}` : tail;
  const match = row.text.slice(start.character, matchEnd);
  const after = squeezed(row.text.slice(matchEnd, matchEnd + MAX_AFTER_MATCH)).trimEnd();
  return { text: before + match + after, start: before.length, end: (before + match).length };
}

function fileLines(file: File): string[] {
  const rowLine = (row: Row) => {
    const tags = [row.role, ...caveats(row)].filter(Boolean).join(", ");
    return `    ${row.range.start.line + 1} ${row.text.trim()}${tags && `  [${tags}]`}`;
  };
  const groupLines = (group: Group) => [
    `  ${groupName(group)} (${group.rows.length})`,
    ...group.rows.map(rowLine),
  ];
  return [file.path, ...file.groups.flatMap(groupLines)];
}

/** The list as plain text. */
export function listing(
  title: string,
  results: Result[],
  filter: Filter,
  changes: string[],
): string {
  const body = filtered(results, filter).flatMap((result) => [
    "",
    ...(results.length > 1 ? [`${labelOf(result, results)}: ${summary([result])}`] : []),
    ...result.files.flatMap(fileLines),
    ...(result.undecided.length ? ["", "Undecided", ...result.undecided.flatMap(fileLines)] : []),
    ...(result.faces?.length ? ["", "Also"] : []),
    ...(result.faces ?? []).map((face) => `  ${face.relation}  ${face.name}`),
  ]);
  return [...heading(title, results, filter), ...changes, ...body, ""].join("\n");
}
