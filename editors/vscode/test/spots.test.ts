import assert from "node:assert/strict";
import { test } from "node:test";
import CASES from "../../../tests/editors/moved_names.json";
import { abridged, follow, originIn } from "../src/spots";

function unmarked(marked: string[]) {
  const line = marked.findIndex((text) => text.includes("«"));
  const text = marked[line] ?? "";
  const spot = { line, start: text.indexOf("«"), end: text.indexOf("»") - 1 };
  return { spot, lines: marked.map((text) => text.replace(/[«»]/g, "")) };
}

function origin(marked: string[]) {
  const { spot, lines } = unmarked(marked);
  return originIn(lines, spot, lines[spot.line] ?? "");
}

for (const { name, before, now, fate } of CASES) {
  test(name, () => {
    const { spot, lines } = unmarked(now);
    assert.deepEqual(follow(origin(before), lines), { ...spot, fate });
  });
}

test("a stored part of a file remembers that a line had a twin far away", () => {
  const filler = Array.from({ length: 500 }, (_, number) => `int v${number};`);
  const above = ["int f() {", "  return b.Size;", "}", ...filler, "int g() {"];
  const part = abridged(origin([...above, "  return b.«Size»;", "}"]));
  assert.ok(part.lines.length < 100);
  assert.deepEqual(follow(part, ["", ...above, "  return -b.Size;", "}"]), {
    line: 505,
    start: 12,
    end: 16,
    fate: "edited",
  });
});

test("with the line's text alone, identical lines are not guessed between", () => {
  const alone = originIn(undefined, { line: 1, start: 2, end: 6 }, "b.Size;");
  assert.equal(follow(alone, ["", "", "b.Size;"]).line, 2);
  assert.equal(follow(alone, ["", "b.Size;", "b.Size;"]).fate, "same");
  assert.equal(follow(alone, ["", "", "b.Size;", "b.Size;"]).fate, "gone");
});

test("a file that was read in another encoding is still followed", () => {
  const before = [
    "// gr\ufffd\ufffde",
    "/* \ufffd\ufffd */ Size;",
    "// b",
    "/* \ufffd\ufffd */ Size;",
  ];
  const from = originIn(before, { line: 3, start: 8, end: 12 }, "/* é */ Size;");
  const now = ["", "", "// größe", "/* é */ Size;", "// b", "/* é */ Size;"];
  assert.deepEqual(follow(from, now), { line: 5, start: 8, end: 12, fate: "same" });
});
