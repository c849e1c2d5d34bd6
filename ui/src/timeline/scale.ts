// Where a moment lies on the timeline. A night of waiting must not crush ten minutes of work.

type Period = { from: number; to: number };

/** A time with no work, drawn shorter than it was. `left` and `width` are shares of the whole. */
export type Fold = Period & { left: number; width: number };

export type Scale = {
  /** From 0 to 1. */
  share: (time: number) => number;
  time: (share: number) => number;
  folds: Fold[];
};

/** The widest that a time with no work is drawn, as a share of all the time with some. */
const WIDEST_LULL = 0.25;
/** A shorter one is never folded. */
const SHORTEST_FOLD_MS = 60_000;

export function scaleOf({ from, to }: Period, work: Period[]): Scale {
  const lulls: Period[] = [];
  let reached = from;
  for (const busy of [...work.toSorted((a, b) => a.from - b.from), { from: to, to }]) {
    if (busy.from > reached) lulls.push({ from: reached, to: busy.from });
    reached = Math.max(reached, busy.to);
  }
  const length = (period: Period) => period.to - period.from;
  const worked = to - from - lulls.reduce((sum, lull) => sum + length(lull), 0);
  const widest = Math.max(1, worked * WIDEST_LULL);
  const folded = lulls.filter((lull) => length(lull) > Math.max(widest, SHORTEST_FOLD_MS));

  const [times, places] = [[from], [0]];
  const extend = (time: number, by: number) => {
    places.push((places.at(-1) ?? 0) + by);
    times.push(time);
  };
  for (const lull of folded) {
    extend(lull.from, lull.from - (times.at(-1) ?? from));
    extend(lull.to, widest);
  }
  extend(to, to - (times.at(-1) ?? from));
  const shares = places.map((place) => place / (places.at(-1) || 1));
  const share = (time: number) => interpolated(time, times, shares);
  return {
    share,
    time: (at) => interpolated(at, shares, times),
    folds: folded.map((lull) => {
      const left = share(lull.from);
      return { ...lull, left, width: share(lull.to) - left };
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
