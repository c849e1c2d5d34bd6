// Maps times to positions on the timeline. Long idle gaps are shortened, so that a night of waiting
// leaves room for ten minutes of work.

type Period = { from: number; to: number };

/**
 * An idle gap that is drawn shorter than it was. `left` and `width` are shares of the full width.
 */
export type CollapsedGap = Period & { left: number; width: number };

export type Scale = {
  /** Maps a time to its position, from 0 to 1. */
  share: (time: number) => number;
  time: (share: number) => number;
  folds: CollapsedGap[];
};

/** The greatest width of an idle gap, as a share of all the time with work. */
const MAX_GAP_SHARE = 0.25;
/** A shorter gap is never collapsed. */
const MIN_COLLAPSED_MS = 60_000;

export function scaleOf({ from, to }: Period, work: Period[]): Scale {
  const gaps: Period[] = [];
  let reached = from;
  for (const busy of [...work.toSorted((a, b) => a.from - b.from), { from: to, to }]) {
    if (busy.from > reached) gaps.push({ from: reached, to: busy.from });
    reached = Math.max(reached, busy.to);
  }
  const length = (period: Period) => period.to - period.from;
  const worked = to - from - gaps.reduce((sum, gap) => sum + length(gap), 0);
  const widest = Math.max(1, worked * MAX_GAP_SHARE);
  const collapsed = gaps.filter((gap) => length(gap) > Math.max(widest, MIN_COLLAPSED_MS));

  const [times, places] = [[from], [0]];
  const extend = (time: number, by: number) => {
    places.push((places.at(-1) ?? 0) + by);
    times.push(time);
  };
  for (const gap of collapsed) {
    extend(gap.from, gap.from - (times.at(-1) ?? from));
    extend(gap.to, widest);
  }
  extend(to, to - (times.at(-1) ?? from));
  const shares = places.map((place) => place / (places.at(-1) || 1));
  const share = (time: number) => interpolated(time, times, shares);
  return {
    share,
    time: (at) => interpolated(at, shares, times),
    folds: collapsed.map((gap) => {
      const left = share(gap.from);
      return { ...gap, left, width: share(gap.to) - left };
    }),
  };
}

function interpolated(x: number, xs: number[], ys: number[]): number {
  const next = xs.findIndex((knot) => knot > x);
  if (next <= 0) return ys.at(next) ?? 0;
  const [x0 = 0, x1 = 0] = xs.slice(next - 1);
  const [y0 = 0, y1 = 0] = ys.slice(next - 1);
  return y0 + ((x - x0) / (x1 - x0)) * (y1 - y0);
}
