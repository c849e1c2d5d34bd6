import { expect, test } from "vitest";
import type { Entry } from "../shell";
import { type Row, rowsOf, unfolded, visibleRows } from "./rows";

const COMMON = { reviewer: false, at: null, cut: false };

const call = (id: string, parent: string | null = null): Entry => ({
  ...COMMON,
  id,
  parent: parent && `call-${parent}`,
  kind: "tool",
  call: {
    call_id: `call-${id}`,
    name: "Subagent",
    form: "subagent",
    summary: "",
    input: id,
    diff: [],
  },
  result: null,
});

const outline = (rows: Row[]) => rows.map((row) => [...row.within, row.entry.id].join("/"));

const ROWS = rowsOf([
  call("a"),
  call("b"),
  call("b1", "b"),
  call("a1", "a"),
  call("a2", "a1"),
  call("orphan", "gone"),
]);

test("the entries of subagents that ran side by side gather under their own calls", () => {
  expect(outline(ROWS)).toEqual(["a", "a/a1", "a/a1/a2", "b", "b/b1", "orphan"]);
});

test("an entry shows only when every call around it is open", () => {
  expect(outline(visibleRows(ROWS, new Map([["a1", true]])))).toEqual(["a", "b", "orphan"]);
  expect(outline(visibleRows(ROWS, new Map([["a", true]])))).toEqual(["a", "a/a1", "b", "orphan"]);
});

test("an entry that is found is unfolded with all around it", () => {
  const shown = visibleRows(ROWS, unfolded(ROWS, new Map(), "a2"));
  expect(outline(shown)).toEqual(["a", "a/a1", "a/a1/a2", "b", "orphan"]);
});

test("a subagent whose call is not named is known by its prompt", () => {
  const told = (text: string): Entry => ({
    ...COMMON,
    id: `to-${text}`,
    parent: "",
    kind: "user",
    text,
    brief: false,
  });
  const rows = rowsOf([call("a"), call("b"), told("a"), call("x", ""), told("b"), call("y", "")]);
  expect(outline(rows)).toEqual(["a", "a/to-a", "a/x", "b", "b/to-b", "b/y"]);
});
