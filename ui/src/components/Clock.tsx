import { countdown, duration } from "../text/format";
import { useNow } from "./useNow";

type Period = { started_at: string; ended_at: string | null; idle_seconds?: number };

/**
 * Shows the periods' total length, minus their idle time. It keeps counting while a period is open.
 */
export function Elapsed({ over }: { over: Period[] }) {
  const now = useNow(over.some((period) => period.ended_at === null));
  const length = ({ started_at, ended_at, idle_seconds = 0 }: Period) =>
    (ended_at ? Date.parse(ended_at) : now) - Date.parse(started_at) - idle_seconds * 1000;
  return duration(over.reduce((sum, period) => sum + length(period), 0));
}

export function Countdown({ until }: { until: string }) {
  return (
    <span className="figures" role="timer">
      {countdown(Date.parse(until) - useNow(true))}
    </span>
  );
}
