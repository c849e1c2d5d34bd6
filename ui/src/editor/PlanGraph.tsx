import {
  BaseEdge,
  type Connection,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  getSmoothStepPath,
  Handle,
  type Node,
  type NodeProps,
  Position,
} from "@xyflow/react";
import { X } from "lucide-react";
import { type ComponentProps, useMemo, useRef } from "react";
import { Button } from "../components/Button";
import { VirtualList } from "../components/VirtualList";
import { Canvas } from "../graph/Canvas";
import { layOut } from "../graph/layout";
import { withoutCycles } from "./cycles";
import { PlanCard, type PlannedTask } from "./PlanCard";

/** `target` needs `source`. */
export type Need = Pick<Connection, "source" | "target">;

type Props = {
  tasks: PlannedTask[];
  selected: string | null;
  onSelect: (id: string) => void;
  /** Without this, the graph is read-only. */
  onRewire?: (removed: Need | null, added: Need | null) => void;
};
type CardNode = Node<ComponentProps<typeof PlanCard>>;
type NeedEdge = Edge<{ path?: string; cut?: { label: string; run: () => void } }>;

const CARD = { width: 184, height: 76 };
/** A larger plan is listed instead, since its graph would be unreadable and slow to lay out. */
const [MAX_TASKS, MAX_NEEDS] = [300, 1200];

const NODE_TYPES = {
  task: ({ data, isConnectable }: NodeProps<CardNode>) => (
    <>
      <PlanCard {...data} />
      <Handle type="target" position={Position.Left} isConnectable={isConnectable} />
      <Handle type="source" position={Position.Right} isConnectable={isConnectable} />
    </>
  ),
};
const EDGE_TYPES = {
  need: (edge: EdgeProps<NeedEdge>) => {
    const { path = backwards(edge), cut } = edge.data ?? {};
    return (
      <>
        <BaseEdge path={path} />
        {cut && (
          <EdgeLabelRenderer>
            <Button
              className="cut nopan"
              style={{ offsetPath: `path("${path}")` }}
              aria-label={cut.label}
              title={cut.label}
              onClick={cut.run}
            >
              <X size={10} />
            </Button>
          </EdgeLabelRenderer>
        )}
      </>
    );
  },
};

/**
 * The path of an edge that closes a cycle. The layout has no lane for it, so it runs back above the
 * cards.
 */
function backwards(edge: EdgeProps<NeedEdge>): string {
  const centerY = Math.min(edge.sourceY, edge.targetY) - CARD.height / 2 - 10;
  return getSmoothStepPath({ ...edge, centerY, offset: 8, borderRadius: 8 })[0];
}

export function PlanGraph(props: Props) {
  const { tasks, selected, onSelect } = props;
  const needs = tasks.reduce((sum, task) => sum + task.needs.length, 0);
  if (tasks.length <= MAX_TASKS && needs <= MAX_NEEDS) return <Drawn {...props} />;
  return (
    <div className="screen plan-list">
      <p className="toolbar dim">This plan is too large to draw, so its tasks are listed.</p>
      <VirtualList label="Tasks" items={tasks} keyOf={(task) => task.id} rowHeight={58}>
        {(task) => <PlanCard task={task} selected={task.id === selected} onSelect={onSelect} />}
      </VirtualList>
    </div>
  );
}

function Drawn({ tasks, selected, onSelect, onRewire }: Props) {
  // The shape is compared as a string, so that typing does not lay the graph out again.
  const shape = JSON.stringify(tasks.map(({ id, needs }) => ({ id, needs, ...CARD })));
  const layout = useMemo(() => layOut(withoutCycles(JSON.parse(shape))), [shape]);
  const wasMoved = useRef(false);

  const nodes = tasks.map((task): CardNode => {
    const { x = 0, y = 0 } = layout.boxes.get(task.id) ?? {};
    const data = { task, selected: task.id === selected, onSelect };
    return { id: task.id, type: "task", position: { x, y }, measured: CARD, data };
  });
  const paths = new Map(layout.links.map((link) => [idOf(link), link.path]));
  const positions = new Map(tasks.map((task) => [task.id, task.position]));
  const edges = tasks.flatMap(({ id: target, needs, position }) =>
    needs.map((source): NeedEdge => {
      const id = idOf({ source, target });
      const label = `Disconnect task ${position} from task ${positions.get(source)}`;
      const run = () => onRewire?.({ source, target }, null);
      const cut = onRewire && target === selected ? { label, run } : undefined;
      const isNear = source === selected || target === selected;
      const className = paths.has(id) ? (isNear ? "near" : "") : "circular";
      return { id, type: "need", source, target, className, data: { path: paths.get(id), cut } };
    }),
  );

  return (
    <Canvas
      layout={layout}
      selected={selected}
      mostUrgent={(tasks.find((task) => !task.done) ?? tasks[0])?.id}
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodeClick={(_, node) => onSelect(node.id)}
      nodesConnectable={Boolean(onRewire)}
      edgesReconnectable={Boolean(onRewire)}
      connectOnClick={false}
      isValidConnection={({ source, target }) => source !== target}
      onConnect={(need) => onRewire?.(null, need)}
      onReconnectStart={() => {
        wasMoved.current = false;
      }}
      onReconnect={(edge, need) => {
        wasMoved.current = true;
        onRewire?.(edge, need);
      }}
      onReconnectEnd={(_, edge) => wasMoved.current || onRewire?.(edge, null)}
    />
  );
}

const idOf = ({ source, target }: Need) => JSON.stringify([source, target]);
