import { useCallback, useEffect, useRef, useState } from "react";
import { onChange } from "../engine/feed";
import { serially } from "../engine/serially";
import { type Cursor, type PieceId, shell } from "../shell";
import { type Reading, readOn, UNREAD } from "./reading";

/** A transcript may run to gigabytes, so past this many entries the reader asks for more. */
const ENTRIES_AT_A_TIME = 5000;

export function useTranscript(piece: PieceId, task: string, attempt: number) {
  const [reading, setReading] = useState<Reading | null>(null);
  const [error, setError] = useState<unknown>(null);
  const read = useRef<(further: number) => void>(null);

  useEffect(() => {
    const readPage = (from: Cursor | null) => shell.getTranscript({ piece, task, attempt, from });
    let latest = UNREAD;
    let wanted = ENTRIES_AT_A_TIME;
    let open = true;
    const refresh = serially(async () => {
      if (!open || (latest.more && latest.entries.length >= wanted)) return;
      try {
        latest = await readOn(latest, readPage, wanted);
        if (open) setReading(latest);
        setError(null);
      } catch (refusal) {
        setError(refusal);
      }
    });
    read.current = (further) => {
      wanted = Math.max(wanted, latest.entries.length + further);
      void refresh();
    };
    const stop = onChange((change) => {
      if (change.type !== "everything" && change.piece !== piece) return;
      if (change.type !== "transcript" || change.task === task) void refresh();
    });
    void refresh();
    return () => {
      open = false;
      stop();
    };
  }, [piece, task, attempt]);

  const readMore = useCallback(() => read.current?.(ENTRIES_AT_A_TIME), []);
  return { reading, error, readMore };
}
