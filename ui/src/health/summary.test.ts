import { expect, test } from "vitest";
import type { Finding, Level } from "../shell";
import { healthSummary } from "./summary";

const about = { code: "", piece_id: null, piece: null, task: null, text: "", command: "" };
const finding = (level: Level, fixed = false): Finding => ({
  ...about,
  level,
  fixed,
  remedy: null,
  path: null,
});

test("what is fixed, or only worth knowing, is not counted", () => {
  const findings = [finding("error", true), finding("info")];
  expect(healthSummary({ checks: [], findings })).toEqual({ level: "success", open: 0 });
});

test("the gravest of the checks and the findings sets the level", () => {
  const checks = [{ name: "Git", level: "error" as const, detail: "It is not on PATH." }];
  const findings = [finding("warning"), finding("warning")];
  expect(healthSummary({ checks: [], findings })).toEqual({ level: "warning", open: 2 });
  expect(healthSummary({ checks, findings })).toEqual({ level: "error", open: 2 });
});
