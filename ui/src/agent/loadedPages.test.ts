import { expect, test } from "vitest";
import type { Entry, Page, Seek } from "../shell";
import {
  type LoadedPages,
  MAX_PAGES,
  readAt,
  readEarlier,
  readLater,
  refresh,
} from "./loadedPages";

const PAGE = 200;

/** An entry whose text ends in "…" may still change. */
const pagesOf =
  (texts: string[]) =>
  async (seek: Seek): Promise<Page> => {
    const at =
      seek === "start" ? 0 : seek === "end" ? texts.length : Number(seek.after ?? seek.before);
    const isBack = seek === "end" || (seek !== "start" && seek.before !== undefined);
    const [start, end] = isBack
      ? [Math.max(0, at - PAGE), at]
      : [at, Math.min(texts.length, at + PAGE)];
    const some = texts.slice(start, end);
    const common = { parent: null, reviewer: false, at: null, cut: false };
    const open = some.findIndex((text) => text.endsWith("…"));
    return {
      entries: some.map(
        (text, n): Entry => ({ ...common, id: `${start + n}`, kind: "assistant", text }),
      ),
      previous: `${start}`,
      earlier: start > 0,
      share: 0,
      next: `${end}`,
      more: end < texts.length,
      unsettled: open < 0 ? null : `${start + open}`,
      live: true,
    };
  };

const numbers = (length: number) => Array.from({ length }, (_, n) => `${n}`);
const textsOf = ({ entries }: LoadedPages) => entries.map((entry) => "text" in entry && entry.text);

test("a follower replaces what was unsettled, and takes in what came between", async () => {
  const texts = ["a", "b…", "note"];
  const read = pagesOf(texts);
  const first = await readAt("end", read);
  texts.splice(1, 1, "b", "c");
  expect(textsOf(await refresh(first, read))).toEqual(["a", "b", "c", "note"]);
});

test("reading on in either direction keeps a bounded stretch with no hole", async () => {
  const texts = numbers(5000);
  const read = pagesOf(texts);
  let loaded = await readAt("start", read);
  while (loaded.last.more) loaded = await readLater(loaded, read);
  expect(textsOf(loaded)).toEqual(texts.slice(-MAX_PAGES * PAGE));
  while (loaded.first.earlier) loaded = await readEarlier(loaded, read);
  expect(textsOf(loaded)).toEqual(texts.slice(0, MAX_PAGES * PAGE));
  expect(await refresh(loaded, read)).toBe(loaded);
});

test("entries that come one by one do not push out what is being read", async () => {
  const texts = numbers(300);
  const read = pagesOf(texts);
  let loaded = await readAt({ after: "150" }, read);
  for (let n = 0; n < 50; n++) {
    texts.push("new");
    loaded = await refresh(loaded, read);
  }
  expect(textsOf(loaded)).toEqual(texts);
});
