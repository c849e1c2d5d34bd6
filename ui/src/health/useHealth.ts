import { useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { useConnection } from "../engine/feed";
import { healthQuery, queryClient } from "../engine/queries";
import type { Overview } from "../shell";

/** A check runs git and each agent CLI, so a burst of changes gets one. */
const SETTLE_MS = 2000;
const EVERY_MS = 5 * 60_000;

/** A check that is under way may have missed the change, so it is replaced. */
export async function recheck() {
  await queryClient.cancelQueries(healthQuery);
  await queryClient.prefetchQuery(healthQuery);
}

/** The latest check. Another follows when a piece's standing or the engine's changes. */
export function useWatchedHealth(overview: Overview | undefined) {
  const pieces = overview?.projects.flatMap((project) => project.pieces) ?? [];
  const standing = [
    useConnection().state,
    ...pieces.map((one) => one.state + one.needs_you),
  ].join();
  useEffect(() => {
    const timers = [setTimeout(recheck, SETTLE_MS), setInterval(recheck, EVERY_MS)];
    return () => timers.forEach(clearTimeout);
  }, [standing]);
  return useQuery({ ...healthQuery, enabled: false });
}
