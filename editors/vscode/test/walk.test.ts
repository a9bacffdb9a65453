import assert from "node:assert/strict";
import { test } from "node:test";
import { type Moved, type Stop, Walk } from "../src/walk";

/** "a1 b2" is line 1 of the file a, and line 2 of b. */
function stops(text: string): Stop[] {
  return text
    .split(" ")
    .map((word) => ({ list: "Size", uri: word.charAt(0), line: +word.slice(1), character: 0 }));
}

/** The rows that F4 and Shift+F4 lead to, once the list has changed under the row a5. */
function neighbours(list: string, moved?: Moved) {
  return ([1, -1] as const).map((step) => {
    const [earlier, walk] = [new Walk(stops("a1 a5 a9 b1 c1")), new Walk(stops(list))];
    earlier.goTo(1, true);
    walk.resume(earlier, moved);
    return list.split(" ")[walk.step(step) ?? -1];
  });
}

test("a walk starts at either end and goes round", () => {
  const walk = new Walk(stops("a1 a2 b1"));
  assert.deepEqual([walk.step(-1), walk.step(1), walk.step(1)], [2, 0, 1]);
  assert.equal(new Walk([]).step(1), undefined);
});

test("it goes on from its row, wherever edits have put that", () => {
  assert.deepEqual(neighbours("a1 a5 a9"), ["a9", "a1"]);
  const moved = { line: 35, character: 0, isGone: false };
  assert.deepEqual(neighbours("a5 a31 a35 a39", moved), ["a39", "a31"]);
});

test("it skips nothing when its row is gone", () => {
  assert.deepEqual(neighbours("a1 a9 b1"), ["a9", "a1"]);
  assert.deepEqual(neighbours("a1 a5 b1", { line: 5, character: 0, isGone: true }), ["a5", "a1"]);
  assert.deepEqual(neighbours("a1 b1"), ["b1", "a1"]);
  assert.deepEqual(neighbours("z1 c1 d1"), ["c1", "z1"]);
});
