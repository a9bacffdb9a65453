import assert from "node:assert/strict";
import { test } from "node:test";
import type { File, Result, Row } from "../src/protocol";
import {
  excerpt,
  filtered,
  heading,
  labelOf,
  listing,
  NO_FILTER,
  summary,
  titleOf,
} from "../src/results";

function row(line: number, text: string, more: Partial<Row> = {}): Row {
  const character = text.indexOf("Size");
  const range = { start: { line, character }, end: { line, character: character + 4 } };
  return { range, text, role: "read", certainty: "bound", ...more };
}

function file(path: string, ...rows: Row[]): File {
  const group = { name: "run", qualifiedName: "Pass::run", kind: "function", rows };
  return { uri: `file:///${path}`, path, groups: [group] };
}

const RESULT: Result = {
  title: "Block::Size",
  symbol: { qualifiedName: "Block::Size" },
  files: [
    file("lib/ARM/a.cpp", row(0, " Size = 1;", { role: "write", certainty: "likely" })),
    file("lib/X86/b.c++", row(4, "GET(Size)", { viaMacro: "GET", viaBase: "Base" })),
  ],
  undecided: [file("test/c.cpp", row(8, "t.Size", { role: null, certainty: "undecided" }))],
  related: [],
  notes: ["1 file was too large to read"],
};

test("a listing keeps every note and label", () => {
  assert.deepEqual(listing("Size", [RESULT], NO_FILTER, ["Sources were edited"]).split("\n"), [
    "Size: 2 references in 2 files (1 likely), 1 undecided",
    "Note: 1 file was too large to read",
    "Sources were edited",
    "",
    "lib/ARM/a.cpp",
    "  run() (1)",
    "    1 Size = 1;  [write, likely]",
    "lib/X86/b.c++",
    "  run() (1)",
    "    5 GET(Size)  [read, via macro GET, via base Base]",
    "",
    "Undecided",
    "test/c.cpp",
    "  run() (1)",
    "    9 t.Size",
    "",
  ]);
});

test("a filter counts the undecided rows that it hides too", () => {
  const text = listing("Size", [RESULT], { roles: ["write"], paths: "lib" }, []);
  assert.match(text, /^Filter \(write; path lib\) hides 2 of 3 rows$/m);
});

test("a listing names the other faces", () => {
  const top = { line: 0, character: 0 };
  const location = { uri: "file:///a.opt", range: { start: top, end: top } };
  const result = { ...RESULT, faces: [{ relation: "set by", name: "-fsize", location }] };
  assert.match(listing("Size", [result], NO_FILTER, []), /\nAlso\n {2}set by {2}-fsize\n$/);
});

test("paths are picked by parts, wildcards and exclusions", () => {
  const kept = (paths: string) =>
    filtered([RESULT], { roles: [], paths })
      .flatMap((result) => [...result.files, ...result.undecided])
      .map(({ path }) => path);
  assert.deepEqual(kept("arm test/"), ["lib/ARM/a.cpp", "test/c.cpp"]);
  assert.deepEqual(kept("lib/*.c++"), ["lib/X86/b.c++"]);
  assert.deepEqual(kept("-lib"), ["test/c.cpp"]);
  assert.deepEqual(kept("("), []);
});

test("an excerpt keeps the match in sight and characters whole", () => {
  const { text, start, end } = excerpt(row(0, `\t/* ${"😀".repeat(90)} */ B.Size;`));
  assert.equal(text.slice(start, end), "Size");
  assert.match(text, /^…(😀){1,30} \*\/ B\.Size;$/u);
});

test("a place that several symbols list is counted once", () => {
  const other = { ...RESULT, files: [file("d.cpp", row(2, "Size"))], notes: [] };
  assert.deepEqual(heading("Size", [RESULT, other], { roles: [], paths: "test" }).slice(0, 2), [
    "Size: 0 references in 0 files, 1 undecided",
    "Filter (path test) hides 3 of 4 rows",
  ]);
  assert.equal(summary([RESULT, RESULT]), "2 references in 2 files (1 likely), 1 undecided");
});

test("files that match by their path alone are listed, counted and filtered", () => {
  const files = ["ARM/a.cpp", "ARM/b.h"].map((path) => ({ ...file(path), groups: [] }));
  const result = { ...RESULT, symbol: null, files, undecided: [], notes: [] };
  assert.equal(
    listing("path:ARM", [result], NO_FILTER, []),
    "path:ARM: 2 files\n\nARM/a.cpp\nARM/b.h\n",
  );
  assert.deepEqual(heading("path:ARM", [result], { roles: [], paths: "*.h" }), [
    "path:ARM: 1 file",
    "Filter (path *.h) hides 1 of 2 rows",
  ]);
  const mixed = { ...result, files: [file("c.cpp", row(0, "Size")), ...files] };
  assert.equal(summary([mixed]), "1 reference in 1 file, 2 files by path alone");
});

test("the results of several trees are told apart, and are not called symbols", () => {
  const inTree = (root: string) => ({ ...RESULT, title: "refs:Size", symbol: null, root });
  const results = [inTree("file:///src/a%20tree"), inTree("file:///src/gcc")];
  assert.equal(titleOf("refs:Size", results), "refs:Size");
  assert.deepEqual(
    results.map((result) => labelOf(result, results)),
    ["a tree › refs:Size", "gcc › refs:Size"],
  );
});
