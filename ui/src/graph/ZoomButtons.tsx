import { Panel, type Viewport } from "@xyflow/react";
import { LocateFixed, Maximize, Minus, Plus } from "lucide-react";
import { Button } from "../components/Button";
import type { Size } from "./layout";
import { fitted, MIN_ZOOM, zoomed } from "./viewport";

const ZOOM_STEP = 1.25;

type Props = {
  graph: Size;
  pane: Size;
  viewport: Viewport;
  moveTo: (viewport: Viewport) => void;
  /** If this is set, the last button goes back to following the work. */
  follow?: () => void;
};

export function ZoomButtons({ graph, pane, viewport, moveTo, follow }: Props) {
  const showAll = () => moveTo(fitted(graph, pane, undefined, MIN_ZOOM));
  const button = (label: string, Icon: typeof Plus, run: () => void) => (
    <Button aria-label={label} title={label} onClick={run}>
      <Icon size={13} />
    </Button>
  );
  return (
    <Panel position="bottom-left" className="zoom">
      {button("Zoom out", Minus, () => moveTo(zoomed(viewport, pane, 1 / ZOOM_STEP)))}
      {button("Zoom in", Plus, () => moveTo(zoomed(viewport, pane, ZOOM_STEP)))}
      {follow
        ? button("Follow the work", LocateFixed, follow)
        : button("Show all", Maximize, showAll)}
    </Panel>
  );
}
