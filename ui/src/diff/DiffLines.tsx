import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { Patch, PatchLine } from "../shell";
import { type Cell, fragments, kindOf, type Layout, type Row, rowsOf, type Token } from "./rows";
import { useColours } from "./useColours";

const ROW_HEIGHT = 19;
const SIGNS = { added: "+", removed: "−", kept: "" };
/** These characters would hide or reverse text, so they are shown as their code points. */
const INVISIBLE_CHARS = /[\u200b\u202a-\u202e\u2066-\u2069]|(?![\t\r])\p{Cc}/gu;

/** How to start a comment on a line, and what to show beneath a line. */
export type Commenting = {
  comment: (line: PatchLine) => void;
  below: (line: PatchLine) => ReactNode;
};

type Props = {
  path: string;
  patch: Patch;
  layout: Layout;
  targetLine?: number;
  commenting?: Commenting;
};

const linesOf = (row: Row | undefined) =>
  row && "cells" in row ? [...new Set(row.cells.flatMap((cell) => cell?.line ?? []))] : [];

/** `targetLine` is a line of the new version to scroll to. */
export function DiffLines({ path, patch, layout, targetLine, commenting }: Props) {
  const rows = useMemo(() => rowsOf(patch, layout), [patch, layout]);
  const colours = useColours(path, patch);
  const scroller = useRef<HTMLElement>(null);
  const [cursor, setCursor] = useState(() =>
    rows.findIndex((row) => linesOf(row).some((line) => line.new === targetLine)),
  );
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 20,
  });
  useEffect(() => {
    if (cursor >= 0) list.scrollToIndex(cursor);
  }, [cursor, list]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (!commenting || event.target !== event.currentTarget) return;
    const [line, step] = [linesOf(rows[cursor]).at(-1), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    const { startIndex = 0, endIndex = 0 } = list.range ?? {};
    const from = cursor < startIndex || cursor > endIndex ? startIndex : cursor;
    if (step) setCursor(Math.min(Math.max(from + step, 0), rows.length - 1));
    else if (event.key === "Enter" && line) commenting.comment(line);
    else return;
    event.preventDefault();
  };

  return (
    <section
      ref={scroller}
      className={`scroller lines mono ${layout}-lines`}
      aria-label={`Changes to ${path}`}
      aria-description={commenting && "The arrow keys choose a line, and Enter comments on it."}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onKeyDown={onKeyDown}
    >
      <div className="virtual" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const row = rows[index] as Row;
          const side = (at: 0 | 1, cell: Cell | undefined) => (
            <Side
              cell={cell}
              numbers={layout === "unified" ? ["old", "new"] : [at === 0 ? "old" : "new"]}
              tokens={cell && colours.get(cell.line)}
              comment={commenting?.comment}
            />
          );
          return (
            <div key={index} ref={list.measureElement} data-index={index} style={{ top: start }}>
              <div className="line" data-cursor={index === cursor || undefined}>
                {"header" in row ? (
                  <span className="hunk dim clip">{row.header}</span>
                ) : (
                  <>
                    {side(0, row.cells[0])}
                    {layout === "split" && side(1, row.cells[1])}
                  </>
                )}
              </div>
              {linesOf(row).map((line) => (
                <div key={`${line.old}/${line.new}`}>{commenting?.below(line)}</div>
              ))}
            </div>
          );
        })}
      </div>
    </section>
  );
}

type SideProps = {
  cell: Cell | undefined;
  numbers: ("old" | "new")[];
  tokens: Token[] | undefined;
  comment: Commenting["comment"] | undefined;
};

const spelled = (character: string) =>
  `‹U+${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}›`;

function Side({ cell, numbers, tokens, comment }: SideProps) {
  if (!cell) return <div className="side no-line" />;
  const { line, changed } = cell;
  const kind = kindOf(line);
  const gutter = numbers.map((side) => <span key={side} data-number={line[side]} />);
  const place = line.new === null ? `removed line ${line.old}` : `line ${line.new}`;
  return (
    <div className={`side ${kind}`}>
      {comment ? (
        <button
          type="button"
          className="gutter"
          tabIndex={-1}
          aria-label={`Comment on ${place}`}
          title={`Comment on ${place}`}
          onClick={() => comment(line)}
        >
          {gutter}
        </button>
      ) : (
        <span className="gutter">{gutter}</span>
      )}
      <span className="sign">{SIGNS[kind]}</span>
      <span className="grow prose">
        {fragments(tokens ?? [{ content: line.text }], changed).map((part) => (
          <span
            key={part.offset}
            className={part.isChanged ? "changed" : undefined}
            style={part.isChanged ? undefined : { color: part.color }}
          >
            {part.text.replace(INVISIBLE_CHARS, spelled)}
          </span>
        ))}
        {kind !== "kept" && line.text.endsWith("\r") && <i className="aside">CR</i>}
        {line.unterminated && <i className="aside">no newline at the end</i>}
      </span>
    </div>
  );
}
