import { expect, test } from "vitest";
import type { Cursor, Entry, Page } from "../shell";
import { readOn, UNREAD } from "./reading";

/** Pages of two entries. An entry whose text ends in "…" may still change. */
function transcript(texts: string[]) {
  const asked: number[] = [];
  const read = async (from: Cursor | null): Promise<Page> => {
    const start = Number(from ?? 0);
    asked.push(start);
    const some = texts.slice(start, start + 2);
    const entries = some.map(
      (text, n): Entry => ({
        id: `${start + n}`,
        parent: null,
        cut: false,
        kind: "assistant",
        text,
      }),
    );
    const open = some.findIndex((text) => text.endsWith("…"));
    const end = start + some.length;
    const unsettled = open < 0 ? null : `${start + open}`;
    return { entries, next: `${end}`, more: end < texts.length, unsettled, live: true };
  };
  return { read, asked };
}

const textsOf = (entries: Entry[]) => entries.map((entry) => "text" in entry && entry.text);

test("a follower reads again from the first unsettled entry, and replaces it in place", async () => {
  const texts = ["a", "b…", "c", "d…", "e"];
  const { read, asked } = transcript(texts);
  const first = await readOn(UNREAD, read, 100);
  texts.splice(1, 4, "b", "c", "d", "e", "f");
  const second = await readOn(first, read, 100);
  expect(textsOf(second.entries)).toEqual(["a", "b", "c", "d", "e", "f"]);
  await readOn(second, read, 100);
  expect(asked).toEqual([0, 2, 4, 1, 3, 5, 6]);
});

test("a long transcript is read only as far as is wanted, and goes on from there", async () => {
  const { read } = transcript(["a…", "b", "c", "d", "e", "f", "g"]);
  const first = await readOn(UNREAD, read, 3);
  expect([first.entries.length, first.more]).toEqual([4, true]);
  const second = await readOn(first, read, 100);
  expect([second.entries.length, second.more]).toEqual([7, false]);
});
