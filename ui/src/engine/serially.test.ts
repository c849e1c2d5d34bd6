import { expect, test, vi } from "vitest";
import { serially } from "./serially";

test("calls during a run share one further run, which starts after them", async () => {
  const finishers: (() => void)[] = [];
  const run = serially(() => new Promise((finish) => finishers.push(finish)));
  void run();
  await vi.waitFor(() => expect(finishers).toHaveLength(1));
  const later = Promise.all([run(), run(), run()]);
  finishers[0]?.();
  await vi.waitFor(() => expect(finishers).toHaveLength(2));
  finishers[1]?.();
  await later;
  expect(finishers).toHaveLength(2);
});

test("a failed run does not stop the next", async () => {
  const run = serially(vi.fn().mockRejectedValueOnce(new Error("gone")).mockResolvedValue("read"));
  await expect(run()).rejects.toThrow("gone");
  await expect(run()).resolves.toBe("read");
});
