import { useEffect, useRef, useState } from "react";
import { type Filter, type Hit, type Seek, call, type TranscriptSource } from "../shell";

const MOST_COUNTED = 500;
const COUNTED_AT_A_TIME = 100;
const TYPING_MS = 200;

type Way = "next" | "previous";
type Query = { text: string; filter: Filter };

/** What was found last, and the other hits of its line. */
type Mark = Query & { hit: Hit; line: Hit[] };

/** A search of the whole transcript. A newer one ends an older one between two stretches. */
export function useFinder(source: TranscriptSource, query: Query, onHit: (hit: Hit) => void) {
  const { text, filter } = query;
  const [mark, setMark] = useState<Mark | null>(null);
  const [counted, setCounted] = useState<{ ids: string[]; done: boolean } | null>(null);
  const [status, setStatus] = useState<"searching" | "no errors" | null>(null);
  const [error, setError] = useState<unknown>(null);
  const latest = useRef({});

  async function* stretches({ text, filter }: Query, from: Seek, most: number) {
    for (let seek: Seek | null = from; seek; ) {
      const found = await call("SearchTranscript", { source, seek, filter, text, most });
      seek = found.next;
      yield found.hits;
    }
  }

  /** Goes on from the last hit, and round the end. */
  async function step(sought: Query, way: Way, last: Mark | null) {
    const turn = {};
    latest.current = turn;
    const show = (hit: Hit, line: Hit[]) => {
      setMark({ ...sought, hit, line });
      setStatus(null);
      onHit(hit);
    };
    const isSame = last?.text === sought.text && last.filter === sought.filter;
    const beside = isSame && last.line[last.line.indexOf(last.hit) + (way === "next" ? 1 : -1)];
    if (beside) return show(beside, last.line);
    const starts: Seek[] = [way === "next" ? "start" : "end"];
    if (last)
      starts.unshift(way === "next" ? { after: last.hit.after } : { before: last.hit.before });
    setStatus("searching");
    setError(null);
    try {
      for (const start of starts) {
        for await (const hits of stretches(sought, start, 1)) {
          if (latest.current !== turn) return;
          if (hits[0]) return show(hits[0], way === "next" ? hits : hits.toReversed());
        }
      }
      setStatus(sought.text ? null : "no errors");
    } catch (refusal) {
      setStatus(null);
      setError(refusal);
    }
  }

  useEffect(() => {
    let isWanted = true;
    setMark(null);
    setStatus(null);
    setError(null);
    setCounted(text ? { ids: [], done: false } : null);
    const count = async () => {
      let ids: string[] = [];
      for await (const hits of stretches(query, "start", COUNTED_AT_A_TIME)) {
        if (!isWanted) return;
        const [first] = hits;
        if (first && ids.length === 0) {
          setMark({ ...query, hit: first, line: hits.filter((hit) => hit.after === first.after) });
          onHit(first);
        }
        ids = [...ids, ...hits.map((hit) => hit.entry.id)];
        setCounted({ ids, done: ids.length > MOST_COUNTED });
        if (ids.length > MOST_COUNTED) return;
      }
      if (isWanted) setCounted({ ids, done: true });
    };
    const fail = (refusal: unknown) => {
      setError(refusal);
      setCounted(null);
    };
    const timer = text ? setTimeout(() => count().catch(fail), TYPING_MS) : undefined;
    return () => {
      isWanted = false;
      latest.current = {};
      clearTimeout(timer);
    };
  }, [source, text, filter]);

  return {
    hit: mark?.hit ?? null,
    error,
    words: wordsFor(status, counted, mark?.text ? mark.hit.entry.id : null),
    find: (way: Way) => text && void step(query, way, mark),
    findError: (way: Way) => void step({ text: "", filter: "errors" }, way, mark),
  };
}

function wordsFor(
  status: "searching" | "no errors" | null,
  counted: { ids: string[]; done: boolean } | null,
  id: string | null,
): string {
  if (status === "no errors") return "No errors";
  if (!counted) return status ? "Searching…" : "";
  const { ids, done } = counted;
  if (ids.length === 0 && !id) return done ? "No matches" : "Searching…";
  const isMany = ids.length > MOST_COUNTED;
  const total = isMany ? `${MOST_COUNTED}+` : `${ids.length}${done ? "" : "…"}`;
  const place = id ? ids.indexOf(id) + 1 : 0;
  return place > 0 ? `${place} of ${total}` : `${total} found`;
}
