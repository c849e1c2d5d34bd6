// The part of a transcript that is in memory. As it grows at one end, it drops pages from the
// other.

import type { Entry, Page, Seek } from "../shell";

/** Consecutive pages, in order. There is at least one. */
export type LoadedPages = { pages: Page[]; entries: Entry[]; first: Page; last: Page };

type ReadPage = (seek: Seek) => Promise<Page>;

/** A page has at most 200 entries or 1 MB. */
export const MAX_PAGES = 8;
/** A page this short does not fill the window, so the next is read with it. */
const FEW_ENTRIES = 60;

function fromPages(pages: Page[]): LoadedPages {
  const [first, last] = [pages[0] as Page, pages.at(-1) as Page];
  return { pages, entries: pages.flatMap((page) => page.entries), first, last };
}

const size = (entry: Entry) =>
  entry.kind === "tool"
    ? entry.call.input.length + (entry.result?.output.length ?? 0) + 80 * entry.call.diff.length
    : entry.text.length;

const isSmall = ({ entries }: Page) =>
  entries.length < 100 && entries.reduce((sum, entry) => sum + size(entry), 0) < 500_000;

/**
 * Merges neighbouring small pages. Following and filtering give many of them, which must not push
 * out the full ones.
 */
function merged(pages: Page[]): Page[] {
  const kept: Page[] = [];
  for (const page of pages) {
    const before = kept.at(-1);
    if (before && isSmall(before) && isSmall(page)) {
      const { previous, earlier, share } = before;
      const entries = [...before.entries, ...page.entries];
      const unsettled = before.unsettled ?? page.unsettled;
      kept[kept.length - 1] = { ...page, previous, earlier, share, entries, unsettled };
    } else {
      kept.push(page);
    }
  }
  return kept;
}

const withLater = (pages: Page[], page: Page) =>
  fromPages(merged([...pages, page]).slice(-MAX_PAGES));

export const readLater = async ({ pages, last }: LoadedPages, read: ReadPage) =>
  withLater(pages, await read({ after: last.next }));

export const readEarlier = async ({ pages, first }: LoadedPages, read: ReadPage) =>
  fromPages(merged([await read({ before: first.previous }), ...pages]).slice(0, MAX_PAGES));

/**
 * Loads a new set of pages at `seek`. In the middle of the transcript, it also loads the page
 * before.
 */
export async function readAt(seek: Seek, read: ReadPage): Promise<LoadedPages> {
  const loaded = fromPages([await read(seek)]);
  const lacksBefore = seek !== "end" || loaded.entries.length < FEW_ENTRIES;
  return loaded.first.earlier && lacksBefore ? readEarlier(loaded, read) : loaded;
}

/**
 * Reloads the pages that may have changed. If the end had been reached, it also loads what is new.
 */
export async function refresh(before: LoadedPages, read: ReadPage): Promise<LoadedPages> {
  const unsettled = before.pages.findIndex((page) => page.unsettled !== null);
  if (unsettled < 0 && before.last.more) return before;
  const stale = unsettled < 0 ? [] : before.pages.slice(unsettled);
  const kept = before.pages.slice(0, before.pages.length - stale.length);
  let loaded = withLater(kept, await read({ after: stale[0]?.previous ?? before.last.next }));
  const mostReads = before.last.more ? stale.length : MAX_PAGES;
  for (let reads = 1; loaded.last.more && reads < mostReads; reads++) {
    loaded = await readLater(loaded, read);
  }
  return loaded;
}
