// @vitest-environment happy-dom

import { beforeEach, expect, test } from "vitest";
import type { Overview, PieceSummary } from "../shell";
import { remember, startingPlace } from "./place";

const piece = (id: number): PieceSummary => ({
  id,
  name: `piece-${id}`,
  state: "draft",
  at_rest: true,
  done: 0,
  total: 1,
  needs_you: 0,
  checkpoint: null,
  phase: null,
});

const overview = (...ids: number[]): Overview => ({
  projects: [{ id: 7, name: "ledger", path: "/ledger", pieces: ids.map(piece) }],
});

beforeEach(() => localStorage.clear());

test("the window opens on the last piece, or on the newest if that one is gone", () => {
  remember({ view: "piece", piece: 2 });
  remember({ view: "welcome" });
  expect(startingPlace(overview(1, 2, 3))).toEqual({ view: "piece", piece: 2 });
  expect(startingPlace(overview(3, 1))).toEqual({ view: "piece", piece: 3 });
});

test("with no piece it opens on the way to make one", () => {
  expect(startingPlace(overview())).toEqual({ view: "editor", project: 7 });
  expect(startingPlace({ projects: [] })).toEqual({ view: "welcome" });
});
