// Reads a transcript a page at a time, and reads again the part that may still change.

import type { Cursor, Entry, Page } from "../shell";

export type Reading = {
  entries: Entry[];
  /** The first place that may still change. */
  unsettled: Cursor | null;
  next: Cursor | null;
  /** More is written than has been read. */
  more: boolean;
};

export const UNREAD: Reading = { entries: [], unsettled: null, next: null, more: false };

type ReadPage = (from: Cursor | null) => Promise<Page>;

/** Brings `before` up to date, until the end or until it holds `wanted` entries. */
export async function readOn(before: Reading, read: ReadPage, wanted: number): Promise<Reading> {
  const entries = new Map(before.entries.map((entry) => [entry.id, entry]));
  const known = entries.size;
  let from = before.unsettled ?? before.next;
  let unsettled: Cursor | null = null;
  for (;;) {
    const page = await read(from);
    for (const entry of page.entries) entries.set(entry.id, entry);
    unsettled ??= page.unsettled;
    from = page.next;
    const caughtUp = entries.size > known || page.next === before.next;
    if (!page.more || (caughtUp && entries.size >= wanted)) {
      return { entries: [...entries.values()], unsettled, next: page.next, more: page.more };
    }
  }
}
