import { Panel, type Viewport } from "@xyflow/react";
import { memo, type PointerEvent } from "react";
import type { Tone } from "../components/State";
import type { Layout, Size } from "./layout";

const MINIMAP_SIZE: Size = { width: 150, height: 110 };

type Props = {
  layout: Layout;
  tones: ReadonlyMap<string, Tone>;
  viewport: Viewport;
  pane: Size;
  moveTo: (viewport: Viewport) => void;
};

/**
 * A minimap of a large graph, which marks the visible part. Keyboard users have Tab and the task
 * list instead.
 */
export function Minimap({ layout, tones, viewport: { x, y, zoom }, pane, moveTo }: Props) {
  const { width, height } = layout.size;
  const centre = ({ buttons, clientX, clientY, currentTarget }: PointerEvent) => {
    if (buttons !== 1) return;
    const map = currentTarget.getBoundingClientRect();
    moveTo({
      x: pane.width / 2 - ((clientX - map.x) / map.width) * width * zoom,
      y: pane.height / 2 - ((clientY - map.y) / map.height) * height * zoom,
      zoom,
    });
  };
  const visibleArea = {
    x: -x / zoom,
    y: -y / zoom,
    width: pane.width / zoom,
    height: pane.height / zoom,
  };
  return (
    <Panel position="bottom-right" className="graph-overview">
      <svg
        aria-hidden
        {...MINIMAP_SIZE}
        viewBox={`0 0 ${width} ${height}`}
        preserveAspectRatio="none"
        onPointerDown={centre}
        onPointerMove={centre}
      >
        <Marks layout={layout} tones={tones} />
        <rect className="visible-area" {...visibleArea} />
      </svg>
    </Panel>
  );
}

const Marks = memo(({ layout, tones }: Pick<Props, "layout" | "tones">) =>
  [...layout.boxes].map(([id, box]) => <rect key={id} className={tones.get(id)} {...box} />),
);
