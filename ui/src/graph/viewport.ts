import type { Viewport } from "@xyflow/react";
import type { Box, Size } from "./layout";

const MARGIN = 20;
/** A card that is scrolled into view stays clear of the zoom buttons. */
const BOTTOM_MARGIN = 48;
export const [MIN_ZOOM, MAX_ZOOM] = [0.1, 1.5];
/** Smaller than this, text is hard to read. A larger graph is panned instead. */
export const READABLE_ZOOM = 0.85;

/**
 * Shows as much of the graph as stays readable, centred if it fits, and always with `focus` in
 * view.
 */
export function fitted(
  graph: Size,
  pane: Size,
  focus: Box | undefined,
  minZoom = READABLE_ZOOM,
): Viewport {
  const room = (side: keyof Size) => (pane[side] - 2 * MARGIN) / graph[side];
  const zoom = Math.max(minZoom, Math.min(1, room("width"), room("height")));
  const start = (side: keyof Size) =>
    Math.round(Math.max(MARGIN, (pane[side] - graph[side] * zoom) / 2));
  const viewport = { x: start("width"), y: start("height"), zoom };
  return focus ? revealing(viewport, pane, focus) : viewport;
}

/**
 * Moves the viewport as little as possible to show `box`. If the box cannot fit, its top left
 * corner shows.
 */
export function revealing({ x, y, zoom }: Viewport, pane: Size, box: Box): Viewport {
  const along = (offset: number, start: number, length: number, end: number) =>
    Math.round(Math.max(MARGIN - start * zoom, Math.min(offset, end - (start + length) * zoom)));
  return {
    x: along(x, box.x, box.width, pane.width - MARGIN),
    y: along(y, box.y, box.height, pane.height - BOTTOM_MARGIN),
    zoom,
  };
}

/** Zooms by the factor `step`, about the middle of the pane. */
export function zoomed(from: Viewport, pane: Size, step: number): Viewport {
  const zoom = Math.max(MIN_ZOOM, Math.min(MAX_ZOOM, from.zoom * step));
  const about = (middle: number, at: number) => middle - ((middle - at) * zoom) / from.zoom;
  return { x: about(pane.width / 2, from.x), y: about(pane.height / 2, from.y), zoom };
}

export const isSame = (one: Viewport, other: Viewport) =>
  one.x === other.x && one.y === other.y && one.zoom === other.zoom;
