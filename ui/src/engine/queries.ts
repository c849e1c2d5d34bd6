import { QueryClient, queryOptions } from "@tanstack/react-query";
import {
  call,
  EVENTS_PER_PAGE,
  type EventView,
  type PieceId,
  type PieceView,
  type ProjectId,
  platform,
} from "../shell";

// The engine says when something has changed, so no query goes stale with time or the network's
// state.
export const queryClient = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Number.POSITIVE_INFINITY, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** Queries under this key are refetched when any piece changes. */
export const OVERVIEW_KEY = ["overview"];

/** Queries under this key are refetched when the piece changes. */
export const pieceKey = (piece: PieceId) => ["piece", piece];

export const overviewQuery = queryOptions({
  queryKey: OVERVIEW_KEY,
  queryFn: () => call("GetOverview"),
});

export const pieceQuery = (piece: PieceId) =>
  queryOptions({
    queryKey: [...pieceKey(piece), "view"],
    queryFn: () => call("GetPiece", { piece }),
  });

export const specQuery = (piece: PieceId) =>
  queryOptions({
    queryKey: [...pieceKey(piece), "spec"],
    queryFn: () => call("GetSpec", { piece }),
    gcTime: 0,
  });

export const settingsQuery = (piece: PieceId) =>
  queryOptions({
    queryKey: [...pieceKey(piece), "settings"],
    queryFn: () => call("Configure", { of: { scope: "piece", id: piece }, changes: [] }),
    gcTime: 0,
  });

export const profilesQuery = queryOptions({
  queryKey: ["profiles"],
  queryFn: async () => (await call("Configure", { of: { scope: "app" }, changes: [] })).profiles,
  gcTime: 0,
});

export const dependentsQuery = (piece: PieceId, task: string) =>
  queryOptions({
    queryKey: [...pieceKey(piece), "dependents", task],
    queryFn: () => call("GetDependents", { piece, task }),
  });

/**
 * Reading a diff is slow, so it is keyed by `version`, which changes whenever the diff may have.
 */
export const changesQuery = (
  piece: PieceId,
  task: string | null,
  attempt: number | null,
  version: unknown,
) =>
  queryOptions({
    queryKey: ["changes", piece, task, attempt, version],
    queryFn: () => call("GetChanges", { piece, task, attempt }),
  });

export const eventsQuery = ({ id, project }: PieceView) =>
  queryOptions({
    queryKey: [...pieceKey(id), "events"],
    queryFn: async ({ queryKey }) => {
      let events = queryClient.getQueryData<EventView[]>(queryKey) ?? [];
      for (;;) {
        const page = await call("GetEvents", {
          project,
          piece: id,
          after: events.at(-1)?.seq ?? 0,
        });
        events = events.concat(page);
        if (page.length < EVENTS_PER_PAGE) return events;
      }
    },
    structuralSharing: false,
  });

export const adviceQuery = (project: ProjectId) =>
  queryOptions({
    queryKey: ["advice", project],
    queryFn: () => call("GetModelAdvice", { project, apply: false }),
    gcTime: 0,
  });

export const agentsQuery = queryOptions({
  queryKey: ["agents"],
  queryFn: () => call("GetAgents"),
  gcTime: 0,
});

/**
 * Options for a slow query. The feed never refetches it, since that would delay the others. It is
 * refetched on mount.
 */
export const SLOW = { meta: { slow: true }, staleTime: 0, refetchOnWindowFocus: false };

export const healthQuery = queryOptions({
  queryKey: ["health"],
  queryFn: () => platform.getHealth(false),
  ...SLOW,
});

export const diskQuery = queryOptions({
  queryKey: ["disk"],
  queryFn: () => call("GetDiskUse", { project: null }),
  ...SLOW,
});
