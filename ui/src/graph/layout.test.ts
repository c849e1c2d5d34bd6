import { expect, test } from "vitest";
import { type Box, type Card, layOut } from "./layout";
import { drawnParents } from "./lineage";
import { fitted, READABLE_ZOOM, revealing, zoomed } from "./viewport";

function randomCards(seed: number): Card[] {
  let state = seed;
  const below = (limit: number) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
  return Array.from({ length: 2 + below(20) }, (_, index) => ({
    id: `${index}`,
    needs: Array.from({ length: index && below(3) }, () => `${below(index)}`),
    width: below(3) === 0 ? 360 : 204,
    height: 60 + below(200),
  }));
}

const overlap = (a: Box, b: Box) =>
  a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

test("cards of any size never overlap, and each lies to the right of what it needs", () => {
  for (let seed = 1; seed <= 40; seed++) {
    const { boxes, links } = layOut(randomCards(seed));
    const all = [...boxes.values()];
    const overlapping = all.filter((a) => all.some((b) => a !== b && overlap(a, b)));
    expect(overlapping, `seed ${seed}`).toEqual([]);
    for (const { source, target, path } of links) {
      const [from, to] = [boxes.get(source) as Box, boxes.get(target) as Box];
      expect(to.x, `seed ${seed}`).toBeGreaterThan(from.x + from.width);
      expect(path).not.toContain("NaN");
    }
  }
});

test("unrelated tasks and siblings keep their order, whatever their ids", () => {
  const ids = ["constructor", "__proto__", "10", "2"];
  for (const needs of [[], ["root"]]) {
    const card = (id: string) => ({
      id,
      needs: id === "root" ? [] : needs,
      width: 204,
      height: 60,
    });
    const { boxes } = layOut(["root", ...ids].map(card));
    const top = (id: string) => boxes.get(id)?.y ?? 0;
    expect(ids.toSorted((a, b) => top(a) - top(b))).toEqual(ids);
  }
});

test("many tasks without an edge fill a grid, and no endless column", () => {
  const cards = Array.from({ length: 200 }, (_, index) => ({
    id: `${index}`,
    needs: index === 1 ? ["0"] : [],
    width: index % 7 === 0 ? 352 : 184,
    height: index % 7 === 0 ? 160 : 60,
  }));
  const { boxes, size } = layOut(cards);
  const all = [...boxes.values()];
  expect(all).toHaveLength(200);
  expect(all.filter((a) => all.some((b) => a !== b && overlap(a, b)))).toEqual([]);
  expect(size.height).toBeLessThan(2 * size.width);
});

test("only the first of a chain of children is drawn from its parent, and never in a circle", () => {
  const parents = drawnParents([
    { id: "plan", needs: ["late"], parent: null },
    { id: "a", needs: [], parent: "plan" },
    { id: "b", needs: ["a"], parent: "plan" },
    { id: "late", needs: [], parent: "plan" },
    { id: "orphan", needs: [], parent: "removed" },
  ]);
  expect([...parents]).toEqual([["a", "plan"]]);
});

const PANE = { width: 800, height: 600 };

test("a small graph is centred at full size", () => {
  expect(fitted({ width: 200, height: 100 }, PANE, undefined)).toEqual({ x: 300, y: 250, zoom: 1 });
});

test("a large graph stays readable, and shows the card that matters", () => {
  const card = { x: 3000, y: 2000, width: 360, height: 160 };
  const viewport = fitted({ width: 5000, height: 5000 }, PANE, card);
  expect(viewport.zoom).toBe(READABLE_ZOOM);
  expect(viewport.x + card.x * viewport.zoom).toBeGreaterThan(0);
  expect(viewport.y + (card.y + card.height) * viewport.zoom).toBeLessThan(PANE.height - 40);
  expect(revealing(viewport, PANE, card)).toEqual(viewport);
});

test("zooming keeps the middle of the pane in place, and has a limit", () => {
  expect(zoomed({ x: 0, y: 0, zoom: 1 }, PANE, 10)).toEqual({ x: -200, y: -150, zoom: 1.5 });
});
