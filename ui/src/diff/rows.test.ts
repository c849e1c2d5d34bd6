import { expect, test } from "vitest";
import type { Patch } from "../shell";
import { fragments, type Layout, rowsOf } from "./rows";

function patch(...signed: string[]): Patch {
  const lines = signed.map((line, at) => ({
    old: line.startsWith("+") ? null : at,
    new: line.startsWith("-") ? null : at,
    text: line.slice(1),
    unterminated: false,
  }));
  return { hunks: [{ header: "@@", lines }], omitted: 0 };
}

/** What has changed within a line is in brackets. */
const drawn = (from: Patch, layout: Layout) =>
  rowsOf(from, layout).map((row) => {
    if ("header" in row) return row.header;
    const parts = row.cells.map((cell) =>
      fragments([{ content: cell?.line.text ?? "" }], cell?.changed)
        .map(({ text, isChanged }) => (isChanged ? `[${text}]` : text))
        .join(""),
    );
    return parts.join("|");
  });

test("side by side, a removed line faces the one that replaces it", () => {
  const changed = patch(" a", "-b", "+c", "+d", " e", "-f");
  expect(drawn(changed, "split")).toEqual(["@@", "a|a", "b|c", "|d", "e|e", "f|"]);
  expect(drawn(changed, "unified")).toEqual(["@@", "a", "b", "c", "d", "e", "f"]);
});

test("the words that changed are marked, unless the whole line did", () => {
  const changed = patch(
    "-let total = 10;",
    "-say 😀 now",
    "-x",
    "+let total = 12;",
    "+say 😁 now",
    "+y",
  );
  expect(drawn(changed, "split").slice(1)).toEqual([
    "let total = [10];|let total = [12];",
    "say [😀] now|say [😁] now",
    "x|y",
  ]);
});

test("a mark that crosses tokens keeps their colours", () => {
  const tokens = [
    { content: "ab", color: "one" },
    { content: "cd", color: "two" },
  ];
  expect(fragments(tokens, [1, 3]).map((it) => [it.text, it.color, it.isChanged])).toEqual([
    ["a", "one", false],
    ["b", "one", true],
    ["c", "two", true],
    ["d", "two", false],
  ]);
});
