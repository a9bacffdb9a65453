import assert from "node:assert/strict";
import { test } from "node:test";
import { Indexing, type Progress } from "../src/indexing";

test("the trees of a workspace share one figure, which never falls", () => {
  const indexing = new Indexing();
  const begin: Progress = { kind: "begin", title: "Indexing", percentage: 0 };
  const reports: [string, Progress][] = [
    ["a", begin],
    ["a", { kind: "report", percentage: 40 }],
    ["b", begin],
    ["a", { kind: "report", percentage: 90 }],
    ["b", { kind: "report", percentage: 10 }],
    ["a", { kind: "end" }],
    ["b", { kind: "end" }],
    ["c", begin],
  ];
  const figures = reports.map((report) => indexing.take(...report) && indexing.percentage);
  assert.deepEqual(figures, [0, 40, 40, 45, 50, 55, undefined, 0]);
  assert.equal(indexing.take("d", { kind: "begin", title: "Searching" }), false);
});
