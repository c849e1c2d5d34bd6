// Turns the engine's change feed into fresh readings.

import type { QueryFilters, QueryKey } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";
import { type Change, type Connection, type PieceId, watchEngine } from "../shell";
import { agentsQuery, OVERVIEW_KEY, pieceKey, pieceQuery, queryClient } from "./queries";
import { serially } from "./serially";

const staleKeys = new Map<string, QueryKey>();
const changeListeners = new Set<(change: Change) => void>();
const connectionListeners = new Set<() => void>();
let connection: Connection = { state: "connecting" };

const readStale = serially(async () => {
  const filters = [...staleKeys.values()].map(
    (queryKey): QueryFilters => ({ queryKey, predicate: (query) => !query.meta?.slow }),
  );
  staleKeys.clear();
  // A reading that began before the change may not hold it.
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

function catchUp(changes: Change[]): Promise<void> {
  for (const change of changes) {
    for (const key of keysOf(change)) staleKeys.set(JSON.stringify(key), key);
    for (const listener of changeListeners) listener(change);
  }
  return readStale();
}

/** Resolves once the window shows the piece as it is now. */
export const refreshPiece = (piece: PieceId) => catchUp([{ type: "piece", piece, at_rest: false }]);

export const refreshEverything = () => catchUp([{ type: "everything" }]);

export function followEngine() {
  return watchEngine((next) => {
    connection = next;
    for (const listener of connectionListeners) listener();
    if (next.state === "connected") void refreshEverything();
  }, catchUp);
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
