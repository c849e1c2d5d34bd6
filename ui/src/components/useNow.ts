import { useEffect, useState } from "react";

/**
 * The current time, updated while `ticking`. All clocks tick at the same moments, so that the
 * window wakes and redraws once for all of them.
 */
export function useNow(ticking: boolean, everyMs = 1000): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    if (!ticking) return;
    const timer = setTimeout(() => setTicks(ticks + 1), everyMs - (Date.now() % everyMs));
    return () => clearTimeout(timer);
  }, [ticking, everyMs, ticks]);
  return Math.floor(Date.now() / everyMs) * everyMs;
}
