// @vitest-environment happy-dom

import { expect, test } from "vitest";
import { matching } from "./entries";

const entries = [
  { label: "Stop", detail: "export" },
  { label: "Show Review", detail: "export" },
  { label: "export-all", detail: "ledger" },
  { label: "export", detail: "ledger" },
].map((entry) => ({ ...entry, run: () => {} }));

const found = (typed: string) => matching(entries, typed).map(({ label }) => label);

test("a piece's name leads to the piece, and not to an action on it", () => {
  expect(found("Export")).toEqual(["export", "export-all", "Stop", "Show Review"]);
});

test("every word must be there, in any order", () => {
  expect(found(" export  review")).toEqual(["Show Review"]);
  expect(found("review ledger")).toEqual([]);
  expect(found("")).toHaveLength(entries.length);
});
