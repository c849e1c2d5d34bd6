import { useEffect, useRef, useState } from "react";
import { serially } from "../engine/serially";
import {
  call,
  type Filter,
  type Found,
  type Hit,
  type Seek,
  type TranscriptSource,
} from "../shell";
import { onGrowth } from "./useTranscript";

const MAX_COUNTED = 500;
const COUNTED_AT_A_TIME = 100;
const DEBOUNCE_MS = 200;

type Direction = "next" | "previous";
type Query = { text: string; filter: Filter };

/** The hit that was found last, with the other hits of its line. */
type CurrentHit = Query & { hit: Hit; line: Hit[] };

/**
 * Searches the whole transcript in batches. A new search cancels the previous one between two
 * batches.
 */
export function useSearch(source: TranscriptSource, query: Query, onHit: (hit: Hit) => void) {
  const { text, filter } = query;
  const [current, setCurrent] = useState<CurrentHit | null>(null);
  const [counted, setCounted] = useState<{ ids: string[]; done: boolean } | null>(null);
  const [status, setStatus] = useState<"searching" | "no errors" | null>(null);
  const [error, setError] = useState<unknown>(null);
  const latest = useRef({});

  async function* batches({ text, filter }: Query, from: Seek, most: number) {
    for (let seek: Seek | null = from; seek; ) {
      const found: Found = await call("SearchTranscript", { source, seek, filter, text, most });
      seek = found.next;
      yield found.hits;
    }
  }

  /** Moves to the next or previous hit, and wraps around at the end. */
  async function step(wanted: Query, direction: Direction, last: CurrentHit | null) {
    const token = {};
    latest.current = token;
    const show = (hit: Hit, line: Hit[]) => {
      setCurrent({ ...wanted, hit, line });
      setStatus(null);
      onHit(hit);
    };
    const isSame = last?.text === wanted.text && last.filter === wanted.filter;
    const adjacent =
      isSame && last.line[last.line.indexOf(last.hit) + (direction === "next" ? 1 : -1)];
    if (adjacent) return show(adjacent, last.line);
    const starts: Seek[] = [direction === "next" ? "start" : "end"];
    if (last)
      starts.unshift(
        direction === "next" ? { after: last.hit.after } : { before: last.hit.before },
      );
    setStatus("searching");
    setError(null);
    try {
      for (const start of starts) {
        for await (const hits of batches(wanted, start, 1)) {
          if (latest.current !== token) return;
          if (hits[0]) return show(hits[0], direction === "next" ? hits : hits.toReversed());
        }
      }
      setStatus(wanted.text ? null : "no errors");
    } catch (refusal) {
      setStatus(null);
      setError(refusal);
    }
  }

  useEffect(() => {
    let isWanted = true;
    setCurrent(null);
    setStatus(null);
    setError(null);
    setCounted(text ? { ids: [], done: false } : null);
    let ids: string[] = [];
    let from: Seek = "start";
    // Each count goes on after the last hit, so that it follows a transcript that grows.
    const count = async () => {
      if (ids.length > MAX_COUNTED) return;
      for await (const hits of batches(query, from, COUNTED_AT_A_TIME)) {
        if (!isWanted) return;
        const [first] = hits;
        if (first && ids.length === 0) {
          setCurrent({
            ...query,
            hit: first,
            line: hits.filter((hit) => hit.after === first.after),
          });
          onHit(first);
        }
        ids = [...ids, ...hits.map((hit) => hit.entry.id)];
        const last = hits.at(-1);
        if (last) from = { after: last.after };
        setCounted((known) => ({ ids, done: Boolean(known?.done) || ids.length > MAX_COUNTED }));
        if (ids.length > MAX_COUNTED) return;
      }
      if (isWanted) setCounted({ ids, done: true });
    };
    const fail = (refusal: unknown) => {
      setError(refusal);
      setCounted(null);
    };
    const recount = serially(() => count().catch(fail));
    let stop = () => {};
    const begin = () => {
      stop = onGrowth(source, recount);
      void recount();
    };
    const timer = text ? setTimeout(begin, DEBOUNCE_MS) : undefined;
    return () => {
      isWanted = false;
      latest.current = {};
      clearTimeout(timer);
      stop();
    };
  }, [source, text, filter]);

  return {
    hit: current?.hit ?? null,
    error,
    words: statusText(status, counted, current?.text ? current.hit.entry.id : null),
    find: (direction: Direction) => text && void step(query, direction, current),
    findError: (direction: Direction) =>
      void step({ text: "", filter: "errors" }, direction, current),
  };
}

function statusText(
  status: "searching" | "no errors" | null,
  counted: { ids: string[]; done: boolean } | null,
  id: string | null,
): string {
  if (status === "no errors") return "No errors";
  if (!counted) return status ? "Searching…" : "";
  const { ids, done } = counted;
  if (ids.length === 0 && !id) return done ? "No matches" : "Searching…";
  const isMany = ids.length > MAX_COUNTED;
  const total = isMany ? `${MAX_COUNTED}+` : `${ids.length}${done ? "" : "…"}`;
  const place = id ? ids.indexOf(id) + 1 : 0;
  return place > 0 ? `${place} of ${total}` : `${total} found`;
}
