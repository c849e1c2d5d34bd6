import { expect, test } from "vitest";
import type { Entry } from "../shell";
import { nextError, type Row, rowsOf, visibleRows } from "./rows";

const call = (id: string, parent: string | null = null, is_error = false): Entry => ({
  id,
  parent: parent && `call-${parent}`,
  cut: false,
  kind: "tool",
  call: { call_id: `call-${id}`, name: "Subagent", summary: "", input: "", diff: [] },
  result: { output: "", is_error, exit_code: null },
});

const outline = (rows: Row[]) => rows.map((row) => [...row.within, row.entry.id].join("/"));

const ROWS = rowsOf([
  call("a"),
  call("b"),
  call("b1", "b"),
  call("a1", "a"),
  call("a2", "a1", true),
  call("orphan", "gone", true),
]);

test("the entries of subagents that ran side by side gather under their own calls", () => {
  expect(outline(ROWS)).toEqual(["a", "a/a1", "a/a1/a2", "b", "b/b1", "orphan"]);
});

test("an entry shows only when every call around it is open", () => {
  expect(outline(visibleRows(ROWS, new Map([["a1", true]])))).toEqual(["a", "b", "orphan"]);
  expect(outline(visibleRows(ROWS, new Map([["a", true]])))).toEqual(["a", "a/a1", "b", "orphan"]);
});

test("the next error may be a folded one, and the last is followed by the first", () => {
  const after = (id: string | null) => nextError(ROWS, id)?.entry.id;
  expect([after(null), after("a2"), after("orphan")]).toEqual(["a2", "orphan", "a2"]);
  expect(nextError(rowsOf([call("a")]), null)).toBeUndefined();
});
