import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown } from "lucide-react";
import { type Ref, useImperativeHandle, useLayoutEffect, useMemo, useRef, useState } from "react";
import { Button } from "../components/Button";
import { EntryRow } from "./EntryRow";
import type { Reading } from "./reading";
import { type Folds, isOpen, nextError, type Row, rowsOf, visibleRows } from "./rows";

const NEAR_THE_END = 24;
const INDENT = 20;

export type TranscriptHandle = { showNextError: () => void };

type Props = { reading: Reading; live: boolean; readMore: () => void; ref: Ref<TranscriptHandle> };

export function Transcript({ reading, live, readMore, ref }: Props) {
  const scroller = useRef<HTMLElement>(null);
  const lastTop = useRef(0);
  const [folds, setFolds] = useState<Folds>(new Map());
  const [marked, setMarked] = useState<string | null>(null);
  // It opens at its end, where the news is, unless it is too long to have been read that far.
  const [following, setFollowing] = useState(!reading.more);
  const [atEnd, setAtEnd] = useState(true);
  const allRows = useMemo(() => rowsOf(reading.entries), [reading.entries]);
  const rows = useMemo(() => visibleRows(allRows, folds), [allRows, folds]);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useMemo(() => (index: number) => rows[index]?.entry.id ?? index, [rows]),
    estimateSize: () => 48,
    overscan: 8,
    paddingStart: 8,
    paddingEnd: 12,
  });

  const isAtEnd = ({ scrollHeight, scrollTop, clientHeight }: HTMLElement) =>
    scrollHeight - scrollTop - clientHeight < NEAR_THE_END;
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    if (following) element.scrollTop = element.scrollHeight;
    setAtEnd(isAtEnd(element));
  });
  const onScroll = (element: HTMLElement) => {
    const movedBy = element.scrollTop - lastTop.current;
    lastTop.current = element.scrollTop;
    if (isAtEnd(element) && movedBy > 0) setFollowing(!reading.more);
    if (!isAtEnd(element) && movedBy < 0) setFollowing(false);
  };

  useImperativeHandle(ref, () => ({
    showNextError() {
      const error = nextError(allRows, marked);
      if (!error) return;
      const path = [...error.within, error.entry.id];
      const unfolded = new Map([...folds, ...path.map((id) => [id, true] as const)]);
      setFolds(unfolded);
      setMarked(error.entry.id);
      setFollowing(false);
      const index = visibleRows(allRows, unfolded).indexOf(error);
      requestAnimationFrame(() => list.scrollToIndex(index, { align: "center" }));
    },
  }));

  const toggle = ({ entry }: Row) => {
    setFollowing(false);
    setFolds(new Map(folds).set(entry.id, !isOpen(entry, folds)));
  };
  return (
    <div className="screen transcript">
      <section
        ref={scroller}
        className="scroller"
        aria-label="Transcript"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        onScroll={(event) => onScroll(event.currentTarget)}
      >
        <ul className="virtual" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ key, index, start }) => {
            const row = rows[index] as Row;
            return (
              <li key={key} ref={list.measureElement} data-index={index} style={{ top: start }}>
                <div
                  className={row.within.length > 0 ? "entry nested" : "entry"}
                  style={{ marginLeft: row.within.length * INDENT }}
                  aria-current={row.entry.id === marked}
                >
                  <EntryRow
                    row={row}
                    live={live}
                    open={isOpen(row.entry, folds)}
                    onToggle={() => toggle(row)}
                  />
                </div>
              </li>
            );
          })}
        </ul>
        {reading.more && (
          <div className="row rule read-more">
            <Button
              onClick={() => {
                setFollowing(false);
                readMore();
              }}
            >
              Read Further
            </Button>
          </div>
        )}
      </section>
      {!following && !atEnd && (
        <Button className="to-end" onClick={() => setFollowing(true)}>
          <ArrowDown size={13} />
          {live ? "Follow" : "To the End"}
        </Button>
      )}
    </div>
  );
}
