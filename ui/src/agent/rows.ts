// A transcript as the rows of a list: a subagent's entries sit under its call, and fold with it.

import type { Entry } from "../shell";

export type Row = {
  entry: Entry;
  /** The ids of the calls that it is nested in, outermost first. */
  within: string[];
  /** How many calls its own subagent made. */
  calls: number;
};

/** What the reader opened or closed, by entry id. */
export type Folds = ReadonlyMap<string, boolean>;

export const OWN_COMMANDS = ["Setup", "Command", "Gate"];
const COMMANDS = new Set(["Bash", ...OWN_COMMANDS]);

export function rowsOf(entries: Entry[]): Row[] {
  type Branch = { entry: Entry; children: Branch[] };
  const roots: Branch[] = [];
  const calls = new Map<string | null, Branch>();
  for (const entry of entries) {
    const branch = { entry, children: [] };
    (calls.get(entry.parent)?.children ?? roots).push(branch);
    if (entry.kind === "tool") calls.set(entry.call.call_id, branch);
  }
  const flatten = (branches: Branch[], within: string[]): Row[] =>
    branches.flatMap(({ entry, children }) => [
      { entry, within, calls: children.filter((child) => child.entry.kind === "tool").length },
      ...flatten(children, [...within, entry.id]),
    ]);
  return flatten(roots, []);
}

export const isError = (entry: Entry) =>
  (entry.kind === "tool" && entry.result?.is_error === true) ||
  (entry.kind === "notice" && entry.level === "error");

/** Edits, commands and errors are what a reader came for. The rest starts folded. */
export function isOpen(entry: Entry, folds: Folds): boolean {
  const byDefault =
    entry.kind === "tool" &&
    (isError(entry) ||
      entry.call.diff.length > 0 ||
      (COMMANDS.has(entry.call.name) && Boolean(entry.result?.output)));
  return folds.get(entry.id) ?? byDefault;
}

export function visibleRows(rows: Row[], folds: Folds): Row[] {
  const opened = new Set(rows.filter((row) => isOpen(row.entry, folds)).map((row) => row.entry.id));
  return rows.filter((row) => row.within.every((id) => opened.has(id)));
}

/** The first error after the entry `after`, going round to the start. */
export function nextError(rows: Row[], after: string | null): Row | undefined {
  const start = rows.findIndex((row) => row.entry.id === after) + 1;
  return [...rows.slice(start), ...rows.slice(0, start)].find((row) => isError(row.entry));
}
