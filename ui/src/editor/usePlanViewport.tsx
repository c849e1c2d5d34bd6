import type { OnMove, Viewport } from "@xyflow/react";
import { type FocusEvent, useState } from "react";
import type { Layout } from "../graph/layout";
import { usePaneSize } from "../graph/usePaneSize";
import { fitted, isSame, LEAST_ZOOM, MOST_ZOOM, revealing } from "../graph/viewport";
import { ZoomButtons } from "../graph/ZoomButtons";

/** The view fits the plan until the user moves it, and brings a newly selected task into sight. */
export function usePlanViewport(layout: Layout, selected: string | null) {
  const [pane, size] = usePaneSize();
  const [moved, setMoved] = useState<{ to: Viewport; selected: string | null } | null>(null);

  const box = layout.boxes.get(selected ?? "");
  const viewport = !moved
    ? fitted(layout.size, size, box)
    : box && moved.selected !== selected
      ? revealing(moved.to, size, box)
      : moved.to;
  const moveTo = (to: Viewport) => {
    if (!isSame(to, viewport)) setMoved({ to, selected });
  };
  // The library reports our own moves too, with no real event behind them.
  const onMove: OnMove = (event, to) => event instanceof UIEvent && moveTo(to);
  const onFocus = ({ target }: FocusEvent) => {
    const focused = layout.boxes.get(target.closest<HTMLElement>("[data-id]")?.dataset.id ?? "");
    if (focused && target.matches(":focus-visible")) moveTo(revealing(viewport, size, focused));
  };
  return {
    pane,
    flowProps: { viewport, minZoom: LEAST_ZOOM, maxZoom: MOST_ZOOM, onMove, onFocus },
    zoomButtons: (
      <ZoomButtons graph={layout.size} pane={size} viewport={viewport} moveTo={moveTo} />
    ),
  };
}
