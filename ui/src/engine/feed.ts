// Refetches the queries that the engine's changes make stale.

import type { QueryFilters, QueryKey } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { type Change, type Connection, type PieceId, platform } from "../shell";
import { agentsQuery, OVERVIEW_KEY, pieceKey, pieceQuery, queryClient } from "./queries";
import { serially } from "./serially";

const TRANSCRIPT_THROTTLE_MS = 1000;

const staleKeys = new Map<string, QueryKey>();
const changeListeners = new Set<(change: Change) => void>();
const connectionListeners = new Set<() => void>();
let connection: Connection = { state: "connecting" };
let isRefetchScheduled = false;

const refetchStale = serially(async () => {
  const filters = [...staleKeys.values()].map(
    (queryKey): QueryFilters => ({ queryKey, predicate: (query) => !query.meta?.slow }),
  );
  staleKeys.clear();
  // A fetch that began before the change may not include it, so it is cancelled.
  await Promise.all(filters.map((filter) => queryClient.cancelQueries(filter)));
  await Promise.all(filters.map((filter) => queryClient.invalidateQueries(filter)));
});

function keysOf(change: Change): QueryKey[] {
  switch (change.type) {
    case "piece":
      return [OVERVIEW_KEY, agentsQuery.queryKey, pieceKey(change.piece)];
    case "transcript":
      return [agentsQuery.queryKey, pieceQuery(change.piece).queryKey];
    case "everything":
      return [[]];
  }
}

function markStale(changes: Change[]) {
  for (const change of changes) {
    for (const key of keysOf(change)) staleKeys.set(JSON.stringify(key), key);
    for (const listener of changeListeners) listener(change);
  }
}

function catchUp(change: Change): Promise<void> {
  markStale([change]);
  return refetchStale();
}

/**
 * Agents print constantly, so refetches for transcript changes are throttled. An open transcript
 * still hears of each change at once.
 */
function onChanges(changes: Change[]) {
  markStale(changes);
  if (changes.some(({ type }) => type !== "transcript")) return void refetchStale();
  if (isRefetchScheduled) return;
  isRefetchScheduled = true;
  setTimeout(() => {
    isRefetchScheduled = false;
    void refetchStale();
  }, TRANSCRIPT_THROTTLE_MS);
}

/** Resolves once the window shows the piece as it is now. */
export const refreshPiece = (piece: PieceId) => catchUp({ type: "piece", piece, at_rest: false });

export const refreshEverything = () => catchUp({ type: "everything" });

/**
 * Subscribes to the engine. Resolves once no change can be missed, and no earlier fetch is still
 * running.
 */
export async function followEngine(): Promise<Connection> {
  await platform.watchEngine((next) => {
    connection = next;
    for (const listener of connectionListeners) listener();
    if (next.state === "connected") void refreshEverything();
  }, onChanges);
  await refetchStale();
  return connection;
}

export function onChange(listener: (change: Change) => void): () => void {
  changeListeners.add(listener);
  return () => changeListeners.delete(listener);
}

function onConnection(listener: () => void): () => void {
  connectionListeners.add(listener);
  return () => connectionListeners.delete(listener);
}

export const useConnection = () => useSyncExternalStore(onConnection, () => connection);
