import { expect, test } from "vitest";
import { scaleOf } from "./scale";

const minutes = (from: number, to: number) => ({ from: from * 60_000, to: to * 60_000 });

test("work without a long lull is drawn to scale", () => {
  const scale = scaleOf(minutes(0, 100), [minutes(0, 60), minutes(10, 20), minutes(70, 100)]);
  expect(scale.folds).toEqual([]);
  expect(scale.share(25 * 60_000)).toBe(0.25);
});

test("a night of waiting leaves most of the room to the work on either side", () => {
  const scale = scaleOf(minutes(0, 500), [minutes(490, 500), minutes(0, 10)]);
  expect(scale.folds).toMatchObject([{ ...minutes(10, 490), left: 0.4 }]);
  expect(scale.share(490 * 60_000)).toBe(0.6);
  expect(scale.time(0.5)).toBeCloseTo(250 * 60_000);
  expect([scale.share(-1), scale.share(1e12)]).toEqual([0, 1]);
});

test("a single moment, or nothing but a wait, has a place too", () => {
  expect(scaleOf(minutes(5, 5), []).share(5 * 60_000)).toBe(0);
  expect(scaleOf(minutes(0, 60), []).share(30 * 60_000)).toBe(0.5);
});
