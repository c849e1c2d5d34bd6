// @vitest-environment happy-dom

import { beforeEach, expect, test } from "vitest";
import type { Overview, PieceSummary } from "../shell";
import { neighbour, rememberRoute, startingRoute } from "./route";

const piece = (id: number): PieceSummary => ({
  id,
  name: `piece-${id}`,
  state: "draft",
  fails_gate: false,
  at_rest: true,
  done: 0,
  total: 1,
  needs_you: 0,
  pull_request_need: null,
  checkpoint: null,
  phase: null,
});

const overview = (...ids: number[]): Overview => ({
  projects: [{ id: 7, name: "ledger", path: "/ledger", pieces: ids.map(piece) }],
});

beforeEach(() => localStorage.clear());

test("the window opens on the last piece, or on the newest if that one is gone", () => {
  rememberRoute({ view: "piece", piece: 2 });
  rememberRoute({ view: "welcome" });
  expect(startingRoute(overview(1, 2, 3), false)).toEqual({ view: "piece", piece: 2 });
  expect(startingRoute(overview(3, 1), false)).toEqual({ view: "piece", piece: 3 });
});

test("with no piece it opens on the way to make one", () => {
  expect(startingRoute(overview(), false)).toEqual({ view: "editor", project: 7 });
  expect(startingRoute({ projects: [] }, false)).toEqual({ view: "welcome" });
});

test("news comes before the last piece", () => {
  rememberRoute({ view: "piece", piece: 2 });
  expect(startingRoute(overview(2), true)).toEqual({ view: "needs-you" });
});

test("stepping through the pieces goes round, and starts at either end", () => {
  const [three, on] = [overview(1, 2, 3), (piece: number) => ({ view: "piece", piece }) as const];
  expect([neighbour(three, on(3), 1), neighbour(three, on(1), -1)]).toEqual([on(1), on(3)]);
  expect([neighbour(three, null, 1), neighbour(three, null, -1)]).toEqual([on(1), on(3)]);
  expect(neighbour(overview(), null, 1)).toBeNull();
});
