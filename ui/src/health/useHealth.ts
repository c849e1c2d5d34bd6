import { useQuery } from "@tanstack/react-query";
import { useEffect, useSyncExternalStore } from "react";
import { useConnection } from "../engine/feed";
import { healthQuery, queryClient } from "../engine/queries";
import type { Overview } from "../shell";

/** A check runs git and each agent CLI, so a burst of changes triggers only one. */
const DEBOUNCE_MS = 2000;
const INTERVAL_MS = 5 * 60_000;

/** A check that is under way may have missed the change, so it is replaced. */
export async function recheck() {
  await queryClient.cancelQueries(healthQuery);
  await queryClient.prefetchQuery(healthQuery);
}

function onVisibilityChange(listener: () => void) {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/**
 * Returns the latest health check. While the window is visible, it checks again after a piece or
 * the engine changes.
 */
export function useWatchedHealth(overview: Overview | undefined) {
  const pieces = overview?.projects.flatMap((project) => project.pieces) ?? [];
  const stateKey = [
    useConnection().state,
    ...pieces.map((one) => one.state + one.needs_you),
  ].join();
  const isVisible = useSyncExternalStore(onVisibilityChange, () => !document.hidden);
  useEffect(() => {
    if (!isVisible) return;
    const timers = [setTimeout(recheck, DEBOUNCE_MS), setInterval(recheck, INTERVAL_MS)];
    return () => timers.forEach(clearTimeout);
  }, [stateKey, isVisible]);
  return useQuery({ ...healthQuery, enabled: false });
}
