import { expect, test } from "vitest";
import {
  bytes,
  countdown,
  dollars,
  duration,
  formatList,
  spending,
  weekdayAndTime,
} from "./format";

test("a duration has the one or two units that matter", () => {
  expect([-5, 59_999, 60_000, 3_600_000, 3_900_000].map(duration)).toEqual([
    "<1 s",
    "59 s",
    "1 min",
    "1 h",
    "1 h 5 min",
  ]);
});

test("a countdown rounds up, and stops at zero", () => {
  expect([41_200, 600_000, 3_661_000, -1].map(countdown)).toEqual([
    "0:42",
    "10:00",
    "1:01:01",
    "0:00",
  ]);
});

test("a cost that is not nothing never reads as nothing", () => {
  expect([0, 0.001, 4.125001].map(dollars)).toEqual([null, "<$0.01", "$4.13"]);
});

test("a long list is cut short", () => {
  expect([[], [4], [4, 5, 6], [1, 2, 3, 4, 5]].map((items) => formatList(items, 3))).toEqual([
    "",
    "4",
    "4, 5 and 6",
    "1, 2 and 3 more",
  ]);
});

test("a cost is set against its cap, if there is one", () => {
  expect(spending(4.123, 20)).toBe("$4.12 of $20");
  expect(spending(0, 0.5)).toBe("$0.00 of $0.50");
  expect(spending(4.123, null)).toBe("$4.12");
  expect(spending(0, null)).toBeNull();
});

test("a size takes the unit that keeps it short", () => {
  const sizes = [0, 999, 1000, 60_000, 500 * 2 ** 20, 2.5 * 2 ** 40].map(bytes);
  expect(sizes).toEqual(["0 B", "999 B", "1.0 KiB", "58.6 KiB", "500 MiB", "2.5 TiB"]);
});

test("a time is its weekday and the local clock", () => {
  expect(weekdayAndTime(new Date(2026, 11, 25, 7, 5).toISOString())).toBe("Fri 07:05");
});
