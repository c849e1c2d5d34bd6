// A transcript as the rows of a list: a subagent's entries sit under its call, and fold with it.

import type { Entry } from "../shell";

export type Row = {
  entry: Entry;
  /** The ids of the calls that this entry is nested in, outermost first. */
  within: string[];
  /** How many calls this entry's subagent made. */
  calls: number;
  /** The subagent's entries repeat this call's prompt. */
  isPromptBelow: boolean;
  /** The time since the previous entry ended, if the file has timestamps. */
  afterMs: number | null;
};

/** What the reader opened or closed, by entry id. */
export type Folds = ReadonlyMap<string, boolean>;

export const OWN_COMMANDS = ["Setup", "Command", "Gate"];

type Branch = { entry: Entry; children: Branch[] };

const isPromptOf = (call: Entry, entry: Entry) =>
  entry.kind === "user" && call.kind === "tool" && call.call.input === entry.text;

export function rowsOf(entries: Entry[]): Row[] {
  const roots: Branch[] = [];
  const calls = new Map<string | null, Branch>();
  const subagents: Branch[] = [];
  // Some files do not name the parent call. It is then the call whose prompt a subagent received
  // last.
  let currentSubagent: Branch | undefined;
  for (const entry of entries) {
    const branch = { entry, children: [] };
    if (entry.parent === "")
      currentSubagent =
        subagents.findLast((call) => isPromptOf(call.entry, entry)) ?? currentSubagent;
    const parent = entry.parent === "" ? currentSubagent : calls.get(entry.parent);
    (parent?.children ?? roots).push(branch);
    if (entry.kind !== "tool") continue;
    calls.set(entry.call.call_id, branch);
    if (entry.call.form === "subagent") subagents.push(branch);
  }
  const flatten = (branches: Branch[], within: string[]): Row[] =>
    branches.flatMap(({ entry, children }, index) => [
      {
        entry,
        within,
        calls: children.filter((child) => child.entry.kind === "tool").length,
        isPromptBelow: children.some((child) => isPromptOf(entry, child.entry)),
        afterMs: between(branches[index - 1]?.entry, entry),
      },
      ...flatten(children, [...within, entry.id]),
    ]);
  return flatten(roots, []);
}

function between(before: Entry | undefined, entry: Entry): number | null {
  if (!before?.at || !entry.at) return null;
  const took = (before.kind === "tool" && before.result?.duration_ms) || 0;
  return Date.parse(entry.at) - Date.parse(before.at) - took;
}

export const isError = (entry: Entry) =>
  (entry.kind === "tool" && entry.result?.is_error === true) ||
  (entry.kind === "notice" && entry.level === "error");

/**
 * Edits, commands, answers and errors start open, since they are what a reader looks for. The rest
 * starts folded.
 */
export function isOpen(entry: Entry, folds: Folds): boolean {
  const byDefault =
    entry.kind === "tool" &&
    (isError(entry) ||
      entry.call.diff.length > 0 ||
      entry.call.form === "answer" ||
      (entry.call.form === "command" && Boolean(entry.result?.output)));
  return folds.get(entry.id) ?? byDefault;
}

export function visibleRows(rows: Row[], folds: Folds): Row[] {
  const opened = new Set(rows.filter((row) => isOpen(row.entry, folds)).map((row) => row.entry.id));
  return rows.filter((row) => row.within.every((id) => opened.has(id)));
}

/** Returns the folds with this entry and all the calls that contain it open. */
export function unfolded(rows: Row[], folds: Folds, id: string): Folds {
  const path = [...(rows.find((row) => row.entry.id === id)?.within ?? []), id];
  return new Map([...folds, ...path.map((id) => [id, true] as const)]);
}
