// Where cards and edges go, for cards of any size.

import { Graph, layout } from "@dagrejs/dagre";

export type Size = { width: number; height: number };
export type Box = Size & { x: number; y: number };
export type Card = Size & { id: string; needs: string[] };
export type Link = { source: string; target: string; path: string };
export type Layout = { boxes: Map<string, Box>; links: Link[]; size: Size };

const COLUMN_GAP = 40;
const ROW_GAP = 20;
const MAX_LOOSE_IN_A_COLUMN = 10;

type Column = { left: number; right: number };

/**
 * Gives each task's column, which is the first in which it could start. Tasks that run together
 * then line up.
 */
function depths(cards: Card[]): (id: string) => number {
  const needs = new Map(cards.map((card) => [card.id, card.needs]));
  const known = new Map<string, number>();
  return function depth(id: string): number {
    const found = known.get(id) ?? 1 + Math.max(0, ...(needs.get(id) ?? []).map(depth));
    known.set(id, found);
    return found;
  };
}

export function layOut(cards: Card[]): Layout {
  const needed = new Set(cards.flatMap((card) => card.needs));
  const isLinked = ({ id, needs }: Card) => needs.length > 0 || needed.has(id);
  const loose = cards.filter((card) => !isLinked(card));
  if (loose.length <= MAX_LOOSE_IN_A_COLUMN) return inColumns(cards);
  const linked = cards.filter(isLinked);
  const empty = { boxes: new Map(), links: [], size: { width: 0, height: 0 } };
  return withGrid(linked.length > 0 ? inColumns(linked) : empty, loose);
}

/**
 * Adds the cards that have no edges below the rest, in a grid of roughly a screen's proportions.
 */
function withGrid({ boxes, links, size }: Layout, cards: Card[]): Layout {
  const perRow = Math.ceil(Math.sqrt(cards.length / 2));
  let { width, height } = size;
  for (let first = 0; first < cards.length; first += perRow) {
    const y = height && height + ROW_GAP;
    let x = 0;
    for (const card of cards.slice(first, first + perRow)) {
      boxes.set(card.id, { x, y, width: card.width, height: card.height });
      [width, height] = [Math.max(width, x + card.width), Math.max(height, y + card.height)];
      x += card.width + ROW_GAP;
    }
  }
  return { boxes, links, size: { width, height } };
}

function inColumns(cards: Card[]): Layout {
  const graph = new Graph().setGraph({ rankdir: "LR", ranksep: COLUMN_GAP, nodesep: ROW_GAP });
  const pairs = cards.flatMap(({ id, needs }) =>
    [...new Set(needs)].map((need) => [need, id] as const),
  );
  // A task's id may be any text, such as `constructor`, and dagre keys plain objects by it.
  const keys = new Map(cards.map(({ id }, index) => [id, `card${index}`]));
  const key = (id: string) => keys.get(id) as string;
  for (const { id, width, height } of cards) graph.setNode(key(id), { width, height });
  const depth = depths(cards);
  for (const [source, target] of pairs) {
    graph.setEdge(key(source), key(target), { minlen: depth(target) - depth(source) });
  }
  // File order is easier to follow than the order with the fewest crossings.
  layout(graph, { disableOptimalOrderHeuristic: true });

  // Dagre centres the cards of a column. They read better with their left edges in line.
  const columns = new Map<number, Column>();
  for (const { id, width } of cards) {
    const { x } = graph.node(key(id));
    const half = Math.max(width / 2, (columns.get(x)?.right ?? x) - x);
    columns.set(x, { left: x - half, right: x + half });
  }
  const columnOf = (id: string) => columns.get(graph.node(key(id)).x) as Column;
  const boxes = new Map<string, Box>();
  for (const { id, width, height } of cards) {
    const y = Math.round(graph.node(key(id)).y - height / 2);
    boxes.set(id, { x: Math.round(columnOf(id).left), y, width, height });
  }

  // An edge runs level through each column, in the lane that dagre kept for it, and bends between.
  const route = (source: string, target: string) => {
    const [from, to] = [boxes.get(source) as Box, boxes.get(target) as Box];
    const points: { x: number; y: number }[] = graph.edge(key(source), key(target)).points;
    const lanes = points.slice(1, -1).flatMap(({ x, y }) => {
      const column = columns.get(x);
      return column ? [{ ...column, y }] : [];
    });
    let [x, y] = [columnOf(source).right, from.y + from.height / 2];
    let path = `M${from.x + from.width} ${y}H${x}`;
    for (const lane of [...lanes, { left: to.x, right: to.x, y: to.y + to.height / 2 }]) {
      const middle = (x + lane.left) / 2;
      path += `C${middle} ${y} ${middle} ${lane.y} ${lane.left} ${lane.y}H${lane.right}`;
      [x, y] = [lane.right, lane.y];
    }
    return { source, target, path };
  };
  const { width = 0, height = 0 } = graph.graph();
  return { boxes, links: pairs.map((pair) => route(...pair)), size: { width, height } };
}
