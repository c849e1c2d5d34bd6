import { expect, test } from "vitest";
import { withoutCycles } from "./cycles";

const needsOf = (graph: Record<string, string[]>) =>
  withoutCycles(Object.entries(graph).map(([id, needs]) => ({ id, needs }))).map((it) => it.needs);

test("a diamond is left as it is", () => {
  const diamond = { a: [], b: ["a"], c: ["a"], d: ["b", "c"] };
  expect(needsOf(diamond)).toEqual(Object.values(diamond));
});

test("a cycle loses the need that points down the list, and an unknown need goes", () => {
  expect(needsOf({ a: ["c"], b: ["a", "b"], c: ["b", "gone"] })).toEqual([[], ["a"], ["b"]]);
});
