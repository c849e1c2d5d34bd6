// Turns a patch into the rows that are drawn.

import type { Patch, PatchLine } from "../shell";

export type Layout = "unified" | "split";
export type Span = readonly [from: number, to: number];

/** `changed` is the part that differs from the line that it replaces, or is replaced by. */
export type Cell = { line: PatchLine; changed?: Span };

/** In the split layout a row has two cells, one of which may be empty. */
export type Row = { header: string } | { cells: (Cell | undefined)[] };

export const kindOf = (line: PatchLine) =>
  line.old === null ? "added" : line.new === null ? "removed" : "kept";

export function rowsOf({ hunks }: Patch, layout: Layout): Row[] {
  const rows: Row[] = [];
  for (const { header, lines } of hunks) {
    rows.push({ header });
    let removed: Cell[] = [];
    let added: Cell[] = [];
    const flush = () => {
      if (removed.length === added.length) removed.forEach((old, at) => void mark(old, added[at]));
      if (layout === "unified") {
        for (const cell of removed.concat(added)) rows.push({ cells: [cell] });
      } else {
        for (let at = 0; at < Math.max(removed.length, added.length); at++) {
          rows.push({ cells: [removed[at], added[at]] });
        }
      }
      [removed, added] = [[], []];
    };
    for (const line of lines) {
      const kind = kindOf(line);
      if (kind === "kept") {
        flush();
        rows.push({ cells: layout === "unified" ? [{ line }] : [{ line }, { line }] });
      } else (kind === "added" ? added : removed).push({ line });
    }
    flush();
  }
  return rows;
}

const WORDS = /[\p{L}\p{N}_]+|./gsu;

/**
 * Marks the part of two lines between their common first and last words, unless that is most of the
 * line.
 */
function mark(old: Cell, next: Cell | undefined) {
  if (!next) return;
  const before = old.line.text.match(WORDS) ?? [];
  const after = next.line.text.match(WORDS) ?? [];
  let [start, end] = [0, 0];
  while (before.length > 0 && before.at(-1) === after.at(-1)) {
    end += before.pop()?.length ?? 0;
    after.pop();
  }
  for (let at = 0; at < before.length && before[at] === after[at]; at++) {
    start += before[at]?.length ?? 0;
  }
  if ((start + end) * 3 < Math.max(old.line.text.length, next.line.text.length)) return;
  for (const cell of [old, next]) cell.changed = [start, cell.line.text.length - end];
}

export type Token = { content: string; color?: string };

/** The tokens, cut where the changed part begins and ends. */
export function fragments(tokens: Token[], [from, to]: Span = [0, 0]) {
  let at = 0;
  return tokens.flatMap(({ content, color }) => {
    const start = at;
    at += content.length;
    const within = (edge: number) => Math.min(Math.max(edge, start), at);
    const edges = [start, within(from), within(to), at];
    return edges.slice(1).flatMap((end, part) => {
      const offset = edges[part] ?? start;
      const text = content.slice(offset - start, end - start);
      return text ? [{ offset, text, color, isChanged: part === 1 }] : [];
    });
  });
}
