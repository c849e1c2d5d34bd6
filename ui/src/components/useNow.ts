import { useEffect, useState } from "react";

/** Clocks tick on the same beat, so that the window wakes and is drawn once for them all. */
export function useNow(ticking: boolean, everyMs = 1000): number {
  const [ticks, setTicks] = useState(0);
  useEffect(() => {
    if (!ticking) return;
    const timer = setTimeout(() => setTicks(ticks + 1), everyMs - (Date.now() % everyMs));
    return () => clearTimeout(timer);
  }, [ticking, everyMs, ticks]);
  return Math.floor(Date.now() / everyMs) * everyMs;
}
