import {
  type Edge,
  type Node,
  type OnMove,
  ReactFlow,
  type ReactFlowProps,
  type Viewport,
} from "@xyflow/react";
import { type FocusEvent, useState } from "react";
import type { Tone } from "../components/State";
import type { Layout } from "./layout";
import { Minimap } from "./Minimap";
import { usePaneSize } from "./usePaneSize";
import { fitted, isSame, MAX_ZOOM, MIN_ZOOM, revealing } from "./viewport";
import { ZoomButtons } from "./ZoomButtons";
import "@xyflow/react/base.css";
import "./graph.css";

const MAX_WITHOUT_MINIMAP = 30;

type Props<N extends Node, E extends Edge> = ReactFlowProps<N, E> & {
  layout: Layout;
  selected: string | null;
  /** The card that is kept in view while none is selected. */
  mostUrgent?: string;
  /**
   * Each card's colour in the minimap. Only the graph of a real piece has these, and only it can
   * follow the work.
   */
  tones?: Map<string, Tone>;
};

/**
 * The view fits the cards until the user moves it. It always scrolls a newly selected card into
 * view.
 */
export function Canvas<N extends Node, E extends Edge>(props: Props<N, E>) {
  const { layout, selected, mostUrgent, tones, children, ...flow } = props;
  const [pane, paneSize] = usePaneSize();
  const [moved, setMoved] = useState<Viewport | null>(null);

  const focus = layout.boxes.get(selected ?? mostUrgent ?? "");
  const viewport = moved ?? fitted(layout.size, paneSize, focus);
  const [revealed, setRevealed] = useState(selected);
  if (revealed !== selected) {
    setRevealed(selected);
    if (selected && focus && moved) setMoved(revealing(moved, paneSize, focus));
  }

  const moveTo = (next: Viewport) => {
    if (!isSame(next, viewport)) setMoved(next);
  };
  const onUserMove: OnMove = (event, next) => {
    // React Flow also reports the moves that we make, but without a real event.
    if (event instanceof UIEvent) moveTo(next);
  };
  const revealFocused = ({ target }: FocusEvent) => {
    const box = layout.boxes.get(target.closest<HTMLElement>("[data-id]")?.dataset.id ?? "");
    if (box && target.matches(":focus-visible")) moveTo(revealing(viewport, paneSize, box));
  };
  const view = { viewport, pane: paneSize, moveTo };

  return (
    <div
      ref={pane}
      className={`graph ${flow.nodesConnectable ? "editable" : ""}`}
      data-enlarged={viewport.zoom > 1}
    >
      <ReactFlow
        aria-label="Graph of tasks"
        viewport={viewport}
        minZoom={MIN_ZOOM}
        maxZoom={MAX_ZOOM}
        onMoveStart={onUserMove}
        onMove={onUserMove}
        onFocus={revealFocused}
        panOnScroll
        zoomOnDoubleClick={false}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        panActivationKeyCode={null}
        deleteKeyCode={null}
        proOptions={{ hideAttribution: true }}
        {...flow}
      >
        {children}
        <ZoomButtons
          {...view}
          graph={layout.size}
          follow={tones && moved ? () => setMoved(null) : undefined}
        />
        {tones && tones.size > MAX_WITHOUT_MINIMAP && (
          <Minimap {...view} layout={layout} tones={tones} />
        )}
      </ReactFlow>
    </div>
  );
}
