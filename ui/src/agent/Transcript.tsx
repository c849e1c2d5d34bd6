import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useEffect, useLayoutEffect, useMemo, useRef, useState } from "react";
import { EntryRow } from "./EntryRow";
import { type LoadedPages, MAX_PAGES } from "./loadedPages";
import { Position } from "./Position";
import type { Inspected } from "./RawDialog";
import { type Folds, isOpen, type Row, rowsOf, unfolded, visibleRows } from "./rows";
import { useHighlight } from "./useHighlight";
import type { ScrollTarget } from "./useTranscript";
import type { ViewerState } from "./useViewer";

const NEAR_THE_END = 24;
/** The next page is read this many pixels before it is needed. */
const READ_AHEAD = 600;
const INDENT = 20;

type Props = {
  viewer: ViewerState;
  loaded: LoadedPages;
  label: string;
  inspect: (inspected: Inspected) => void;
};

export function Transcript({ viewer, loaded, label, inspect }: Props) {
  const { scrollTarget, pages, live, text, error } = viewer;
  const { hit } = viewer.search;
  const { earlier } = loaded.first;
  const { more } = loaded.last;
  const scroller = useRef<HTMLElement>(null);
  const lastTop = useRef(0);
  const scrollDirection = useRef<"up" | "down">("down");
  const [folds, setFolds] = useState<Folds>(new Map());
  const [following, setFollowing] = useState(false);
  const [edges, setEdges] = useState({ atStart: true, atEnd: true });
  const allRows = useMemo(() => rowsOf(loaded.entries), [loaded.entries]);

  const [appliedTarget, setAppliedTarget] = useState<ScrollTarget | null>(null);
  if (appliedTarget !== scrollTarget) {
    setAppliedTarget(scrollTarget);
    setFollowing(scrollTarget.at === "end");
    if (scrollTarget.at === "entry") setFolds(unfolded(allRows, folds, scrollTarget.id));
  }

  const rows = useMemo(() => visibleRows(allRows, folds), [allRows, folds]);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: useMemo(() => (index: number) => rows[index]?.entry.id ?? index, [rows]),
    estimateSize: () => 56,
    overscan: 8,
    paddingStart: 8,
    paddingEnd: 12,
    // This keeps the visible rows in place as pages are loaded and dropped. Following the end is
    // handled below.
    anchorTo: "end",
    scrollEndThreshold: -1,
  });

  useLayoutEffect(() => {
    scrollDirection.current = scrollTarget.at === "end" ? "up" : "down";
    if (scrollTarget.at === "start") list.scrollToOffset(0);
    const index =
      scrollTarget.at === "entry" ? rows.findIndex((row) => row.entry.id === scrollTarget.id) : -1;
    if (index >= 0) list.scrollToIndex(index, { align: "center" });
  }, [scrollTarget]);

  const below = ({ scrollHeight, scrollTop, clientHeight }: HTMLElement) =>
    scrollHeight - scrollTop - clientHeight;
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    if (following) element.scrollTop = element.scrollHeight;
    const atStart = element.scrollTop < NEAR_THE_END && !earlier;
    const atEnd = below(element) < NEAR_THE_END && !more;
    if (atStart !== edges.atStart || atEnd !== edges.atEnd) setEdges({ atStart, atEnd });
  });
  useEffect(() => {
    const element = scroller.current as HTMLElement;
    if (error) return;
    const [isHigh, isLow] = [element.scrollTop < READ_AHEAD, below(element) < READ_AHEAD];
    // When many entries are folded, both ends are near at once. Loading at both would never stop,
    // so only one end grows.
    const only =
      isHigh && isLow && loaded.pages.length >= MAX_PAGES ? scrollDirection.current : null;
    if (isHigh && earlier && only !== "down") pages.earlier();
    else if (isLow && more && only !== "up") pages.later();
  });
  useHighlight(scroller, text, scrollTarget);

  const onScroll = (element: HTMLElement) => {
    const movedBy = element.scrollTop - lastTop.current;
    lastTop.current = element.scrollTop;
    const isAtEnd = below(element) < NEAR_THE_END;
    if (isAtEnd && movedBy > 0 && !hit) setFollowing(!more);
    if (!isAtEnd && movedBy < 0) setFollowing(false);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Home" && event.key !== "End") return;
    event.preventDefault();
    // The focused row is about to be removed.
    scroller.current?.focus();
    void pages.go(event.key === "Home" ? "start" : "end");
  };
  const toggle = ({ entry }: Row) => {
    setFollowing(false);
    setFolds(new Map(folds).set(entry.id, !isOpen(entry, folds)));
  };
  return (
    <div className="screen transcript">
      <section
        ref={scroller}
        className="scroller"
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        tabIndex={0}
        onScroll={(event) => onScroll(event.currentTarget)}
        onKeyDown={onKeyDown}
      >
        <ul className="virtual" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ key, index, start }) => {
            const row = rows[index] as Row;
            const isHit = row.entry.id === hit?.entry.id;
            return (
              <li
                key={key}
                ref={list.measureElement}
                className={row.entry.reviewer ? "reviewing" : undefined}
                data-index={index}
                style={{ top: start }}
              >
                <div
                  className={row.within.length > 0 ? "entry nested" : "entry"}
                  style={{ marginLeft: row.within.length * INDENT }}
                  aria-current={isHit}
                >
                  <EntryRow
                    row={row}
                    live={live}
                    found={isHit ? { text, excerpt: hit.excerpt } : null}
                    open={isOpen(row.entry, folds)}
                    onToggle={() => toggle(row)}
                    inspect={inspect}
                    openFile={viewer.openFile}
                  />
                </div>
              </li>
            );
          })}
        </ul>
        {rows.length === 0 && (
          <p className="loading dim" role="status">
            Looking through the transcript…
          </p>
        )}
      </section>
      <Position
        pages={pages}
        live={live}
        share={earlier || more ? visibleShare(loaded, rows[list.range?.startIndex ?? 0]) : null}
        atStart={edges.atStart}
        atEnd={edges.atEnd || following}
      />
    </div>
  );
}

const visibleShare = ({ pages, first }: LoadedPages, row: Row | undefined) =>
  (pages.find((page) => row && page.entries.includes(row.entry)) ?? first).share;
