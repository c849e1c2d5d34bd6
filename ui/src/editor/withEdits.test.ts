import { expect, test } from "vitest";
import type { TaskSpec } from "../shell";
import { BLANK_PIECE } from "./draft";
import { withEdits } from "./withEdits";

const task = (id: string, more = {}) => ({ id, title: id, gate: null, ...more }) as TaskSpec;
const base = { ...BLANK_PIECE, name: "p", tasks: [task("a"), task("b"), task("c"), task("d")] };

test("edits and later changes both survive", () => {
  const edited = {
    ...base,
    goal: "Typed",
    tasks: [task("a", { title: "Typed" }), task("c"), task("d", { title: "Typed" }), task("mine")],
  };
  const newer = {
    ...base,
    flow: { gate: "make" },
    tasks: [task("a", { gate: "own" }), task("b"), task("theirs")],
  };
  expect(withEdits(newer, base, edited)).toEqual({
    ...base,
    goal: "Typed",
    flow: { gate: "make" },
    tasks: [
      task("a", { title: "Typed", gate: "own" }),
      task("d", { title: "Typed" }),
      task("mine"),
      task("theirs"),
    ],
  });
});
