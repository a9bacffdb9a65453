import assert from "node:assert/strict";
import { test } from "node:test";
import type { File, Result, Row } from "../src/protocol";
import { excerpt, filtered, listing, NO_FILTER } from "../src/results";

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
  files: [
    file("lib/ARM/a.cpp", row(0, " Size = 1;", { role: "write", certainty: "likely" })),
    file("lib/X86/b.c++", row(4, "GET(Size)", { viaMacro: "GET", viaBase: "Base" })),
  ],
  undecided: [file("test/c.cpp", row(8, "t.Size", { role: null, certainty: "undecided" }))],
  related: [],
  notes: ["1 file was too large to read"],
};

test("a listing keeps every note and label", () => {
  assert.deepEqual(listing("Size", [RESULT], NO_FILTER).split("\n"), [
    "Size: 2 references in 2 files (1 likely), 1 undecided",
    "Note: 1 file was too large to read",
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
  const text = listing("Size", [RESULT], { roles: ["write"], paths: "lib" });
  assert.match(text, /^Filter \(write; path lib\) hides 2 of 3 rows$/m);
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
