import { useEffect, useMemo, useState } from "react";
import { onChange } from "../engine/feed";
import { serially } from "../engine/serially";
import { type Change, type Filter, type Seek, call, type TranscriptSource } from "../shell";
import { type Reading, readAt, readEarlier, readLater, refresh } from "./reading";

/** Nothing tells of a write to a file that Reprise did not launch. */
const LOOK_AGAIN_MS = 1500;

/** Where the list is to go. Each is a new object, so going to the same place again works. */
export type Aim = { at: "start" | "end" } | { at: "entry"; id: string };

type State = { reading: Reading | null; aim: Aim; error: unknown };

const NOT_READ: State = { reading: null, aim: { at: "end" }, error: null };

function concerns(change: Change, source: TranscriptSource) {
  if (change.type === "everything") return true;
  if (source.of === "file" || change.piece !== source.piece) return false;
  return change.type !== "transcript" || change.task === source.task;
}

/** Its requests take turns, so each starts from what the one before has left. */
function pager(source: TranscriptSource, filter: Filter, show: (state: State) => void) {
  const read = (seek: Seek) => call("GetTranscript", { source, seek, filter });
  let state = NOT_READ;
  let turn = Promise.resolve();
  const queue = (step: (reading: Reading | null) => Promise<Partial<State>>) => {
    turn = turn.then(async () => {
      const changed = await step(state.reading).catch((error: unknown) => ({ error }));
      state = { ...state, error: null, ...changed };
      show(state);
    });
    return turn;
  };
  const extend = (more: typeof readLater, has: (reading: Reading) => boolean) => {
    let isAsked = false;
    return () => {
      if (isAsked) return;
      isAsked = true;
      void queue(async (reading) => {
        try {
          return reading && has(reading) ? { reading: await more(reading, read) } : {};
        } finally {
          isAsked = false;
        }
      });
    };
  };
  const go = (at: "start" | "end") =>
    queue(async (reading) => {
      const isThere = reading && !(at === "start" ? reading.first.earlier : reading.last.more);
      return { reading: isThere ? reading : await readAt(at, read), aim: { at } };
    });
  const refreshed = serially(() =>
    queue(async (reading) => (reading ? { reading: await refresh(reading, read) } : {})),
  );
  return {
    go,
    earlier: extend(readEarlier, ({ first }) => first.earlier),
    later: extend(readLater, ({ last }) => last.more),
    refresh: (opensAt: "start" | "end") => (state.reading ? refreshed() : go(opensAt)),
    goToEntry: (id: string) =>
      queue(async (reading) => {
        const isThere = reading?.entries.some((entry) => entry.id === id);
        const there = isThere ? reading : await readAt({ after: id }, read);
        return { reading: there, aim: { at: "entry", id } };
      }),
    goToShare: (share: number) =>
      queue(async () => {
        const page = await read({ share });
        const id = page.entries[0]?.id;
        const reading = await readAt({ after: page.previous }, read);
        return { reading, aim: id ? { at: "entry", id } : { at: "end" } };
      }),
  };
}

export type Pager = ReturnType<typeof pager>;

/** A late answer to a pager that has been replaced is dropped. */
const open = new WeakSet<Pager>();

/** `source` must keep its identity between renders. */
export function useTranscript(source: TranscriptSource, filter: Filter, opensAt: "start" | "end") {
  const [shown, setShown] = useState<{ by: Pager; state: State } | null>(null);
  const pages = useMemo(() => {
    const by: Pager = pager(source, filter, (state) => open.has(by) && setShown({ by, state }));
    return by;
  }, [source, filter]);

  useEffect(() => {
    open.add(pages);
    const update = () => void pages.refresh(opensAt);
    const stop = onChange((change) => concerns(change, source) && update());
    const timer = source.of === "file" ? setInterval(update, LOOK_AGAIN_MS) : undefined;
    update();
    return () => {
      open.delete(pages);
      stop();
      clearInterval(timer);
    };
  }, [pages, source, opensAt]);

  return { pages, ...(shown?.by === pages ? shown.state : NOT_READ) };
}
