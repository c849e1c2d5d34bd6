import { type OnMove, Panel, type Viewport } from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { type FocusEvent, useState } from "react";
import { Button } from "../components/Button";
import type { Layout } from "../graph/layout";
import { usePaneSize } from "../graph/usePaneSize";
import { fitted, revealing } from "../graph/viewport";

const [LEAST_ZOOM, MOST_ZOOM, ZOOM_STEP] = [0.15, 1.5, 1.25];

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
    if (to.x !== viewport.x || to.y !== viewport.y || to.zoom !== viewport.zoom) {
      setMoved({ to, selected });
    }
  };
  // The library reports our own moves too, with no real event behind them.
  const onMove: OnMove = (event, to) => event instanceof UIEvent && moveTo(to);
  const onFocus = ({ target }: FocusEvent) => {
    const focused = layout.boxes.get(target.closest<HTMLElement>("[data-id]")?.dataset.id ?? "");
    if (focused && target.matches(":focus-visible")) moveTo(revealing(viewport, size, focused));
  };
  const zoomBy = (step: number) => {
    const zoom = Math.max(LEAST_ZOOM, Math.min(MOST_ZOOM, viewport.zoom * step));
    const about = (middle: number, at: number) => middle - ((middle - at) * zoom) / viewport.zoom;
    moveTo({ x: about(size.width / 2, viewport.x), y: about(size.height / 2, viewport.y), zoom });
  };
  const buttons = [
    ["Zoom out", Minus, () => zoomBy(1 / ZOOM_STEP)],
    ["Zoom in", Plus, () => zoomBy(ZOOM_STEP)],
    ["Show all", Maximize, () => moveTo(fitted(layout.size, size, undefined, LEAST_ZOOM))],
  ] as const;
  return {
    pane,
    flowProps: { viewport, minZoom: LEAST_ZOOM, maxZoom: MOST_ZOOM, onMove, onFocus },
    zoomButtons: (
      <Panel position="bottom-left" className="zoom">
        {buttons.map(([label, Icon, run]) => (
          <Button key={label} aria-label={label} title={label} onClick={run}>
            <Icon size={13} />
          </Button>
        ))}
      </Panel>
    ),
  };
}
