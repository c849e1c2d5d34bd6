import { useEffect, useMemo, useState } from "react";
import { onChange } from "../engine/feed";
import { serially } from "../engine/serially";
import { type Change, call, type Filter, type Seek, type TranscriptSource } from "../shell";
import { type LoadedPages, readAt, readEarlier, readLater, refresh } from "./loadedPages";

/**
 * How often a file is read again. The engine reports no changes for a file that Reprise did not
 * launch.
 */
const POLL_INTERVAL_MS = 1500;

/**
 * Where the list should scroll to. Each target is a new object, so that going to the same place
 * again works.
 */
export type ScrollTarget = { at: "start" | "end" } | { at: "entry"; id: string };

type State = { loaded: LoadedPages | null; scrollTarget: ScrollTarget; error: unknown };

const NOT_READ: State = { loaded: null, scrollTarget: { at: "end" }, error: null };

function concerns(change: Change, source: TranscriptSource) {
  if (change.type === "everything") return true;
  if (source.of === "file" || change.piece !== source.piece) return false;
  return change.type !== "transcript" || change.task === source.task;
}

/** Calls `update` whenever the transcript may have grown. Returns a function that stops that. */
export function onGrowth(source: TranscriptSource, update: () => void) {
  const stop = onChange((change) => concerns(change, source) && update());
  const timer = source.of === "file" ? setInterval(update, POLL_INTERVAL_MS) : undefined;
  return () => {
    stop();
    clearInterval(timer);
  };
}

/**
 * Loads pages. Its operations run one at a time, so each starts from the result of the previous
 * one.
 */
function pager(source: TranscriptSource, filter: Filter, show: (state: State) => void) {
  const read = (seek: Seek) => call("GetTranscript", { source, seek, filter });
  let state = NOT_READ;
  let lastStep = Promise.resolve();
  const queue = (step: (loaded: LoadedPages | null) => Promise<Partial<State>>) => {
    lastStep = lastStep.then(async () => {
      const changed = await step(state.loaded).catch((error: unknown) => ({ error }));
      state = { ...state, error: null, ...changed };
      show(state);
    });
    return lastStep;
  };
  const extend = (more: typeof readLater, has: (loaded: LoadedPages) => boolean) => {
    let isAsked = false;
    return () => {
      if (isAsked) return;
      isAsked = true;
      void queue(async (loaded) => {
        try {
          return loaded && has(loaded) ? { loaded: await more(loaded, read) } : {};
        } finally {
          isAsked = false;
        }
      });
    };
  };
  const go = (at: "start" | "end") =>
    queue(async (loaded) => {
      const isThere = loaded && !(at === "start" ? loaded.first.earlier : loaded.last.more);
      return { loaded: isThere ? loaded : await readAt(at, read), scrollTarget: { at } };
    });
  const refreshed = serially(() =>
    queue(async (loaded) => (loaded ? { loaded: await refresh(loaded, read) } : {})),
  );
  return {
    go,
    earlier: extend(readEarlier, ({ first }) => first.earlier),
    later: extend(readLater, ({ last }) => last.more),
    refresh: (opensAt: "start" | "end") => (state.loaded ? refreshed() : go(opensAt)),
    goToEntry: (id: string) =>
      queue(async (loaded) => {
        const isThere = loaded?.entries.some((entry) => entry.id === id);
        const there = isThere ? loaded : await readAt({ after: id }, read);
        return { loaded: there, scrollTarget: { at: "entry", id } };
      }),
    goToShare: (share: number) =>
      queue(async () => {
        const page = await read({ share });
        const id = page.entries[0]?.id;
        const loaded = await readAt({ after: page.previous }, read);
        return { loaded, scrollTarget: id ? { at: "entry", id } : { at: "end" } };
      }),
  };
}

export type Pager = ReturnType<typeof pager>;

/** The pagers that are in use. A late reply to one that has been replaced is dropped. */
const activePagers = new WeakSet<Pager>();

/** `source` must keep its identity between renders. */
export function useTranscript(source: TranscriptSource, filter: Filter, opensAt: "start" | "end") {
  const [shown, setShown] = useState<{ owner: Pager; state: State } | null>(null);
  const pages = useMemo(() => {
    const owner: Pager = pager(
      source,
      filter,
      (state) => activePagers.has(owner) && setShown({ owner, state }),
    );
    return owner;
  }, [source, filter]);

  useEffect(() => {
    activePagers.add(pages);
    const update = () => void pages.refresh(opensAt);
    const stop = onGrowth(source, update);
    update();
    return () => {
      activePagers.delete(pages);
      stop();
    };
  }, [pages, source, opensAt]);

  return { pages, ...(shown?.owner === pages ? shown.state : NOT_READ) };
}
