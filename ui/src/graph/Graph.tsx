import {
  BaseEdge,
  type Edge,
  type EdgeProps,
  Handle,
  type Node,
  type NodeChangeset,
  type NodeProps,
  Position,
} from "@xyflow/react";
import { type MouseEvent, useCallback, useMemo, useState } from "react";
import { ProposalCard } from "../checkpoint/Proposal";
import { toneOf } from "../components/State";
import { usePieceContext } from "../piece/context";
import type { TaskView } from "../shell";
import { type Proposal, proposalsOf } from "../text/sprints";
import { isLive, needsUser } from "../text/tasks";
import { Canvas } from "./Canvas";
import { GateStatus } from "./GateStatus";
import { type Card, layOut, type Size } from "./layout";
import { drawnParents } from "./lineage";
import { TaskCard } from "./TaskCard";

type TaskNode = Node<{ task: TaskView | Proposal }>;

const UNMEASURED: Size = { width: 184, height: 60 };

const NODE_TYPES = {
  task: ({ data }: NodeProps<TaskNode>) => (
    <>
      <Handle type="target" position={Position.Left} isConnectable={false} />
      {"state" in data.task ? <TaskCard task={data.task} /> : <ProposalCard proposal={data.task} />}
      <Handle type="source" position={Position.Right} isConnectable={false} />
    </>
  ),
};
const EDGE_TYPES = {
  routed: ({ data }: EdgeProps<Edge<{ path: string }>>) => <BaseEdge path={data?.path ?? ""} />,
};

export function Graph() {
  const { piece, selected, select } = usePieceContext();
  const [sizes, setSizes] = useState<ReadonlyMap<string, Size>>(new Map());

  const tasks = useMemo(() => [...piece.tasks, ...proposalsOf(piece)], [piece]);
  const parents = useMemo(() => drawnParents(tasks), [tasks]);
  // The shape is compared as a string, so that a change of state that moves nothing does not lay
  // the graph out again.
  const shape = useMemo(() => {
    const card = ({ id, needs }: (typeof tasks)[number]): Card => {
      const parent = parents.get(id);
      return { id, needs: parent ? [...needs, parent] : needs, ...(sizes.get(id) ?? UNMEASURED) };
    };
    return JSON.stringify(tasks.map(card));
  }, [tasks, parents, sizes]);
  const layout = useMemo(() => layOut(JSON.parse(shape)), [shape]);
  const tones = useMemo(
    () => new Map(tasks.map((task) => [task.id, "state" in task ? toneOf(task.state) : "dim"])),
    [tasks],
  );
  const nodes = useMemo(
    () =>
      tasks.map((task): TaskNode => {
        const { x = 0, y = 0 } = layout.boxes.get(task.id) ?? {};
        const measured = sizes.get(task.id);
        return { id: task.id, type: "task", position: { x, y }, measured, data: { task } };
      }),
    [tasks, layout, sizes],
  );
  const edges = useMemo(
    () =>
      layout.links.map(
        ({ source, target, path }): Edge => ({
          id: JSON.stringify([source, target]),
          type: "routed",
          source,
          target,
          data: { path },
          className: `${source === selected || target === selected ? "near" : ""} ${parents.get(target) === source ? "lineage" : ""}`,
        }),
      ),
    [layout, selected, parents],
  );

  const mostUrgent =
    piece.tasks.find(needsUser) ??
    tasks[piece.tasks.length] ??
    piece.tasks.find(isLive) ??
    piece.tasks.find(({ state }) => state !== "done" && state !== "skipped") ??
    tasks[0];

  // This callback must be stable while the view moves, or every card would be redrawn on each
  // frame.
  const selectClicked = useCallback(
    ({ target }: MouseEvent, node: TaskNode) => {
      // A click on a button or a menu item does its own job, and does not select the card.
      if (!(target as Element).closest("button")) select(node.id);
    },
    [select],
  );
  const measure = (changes: NodeChangeset<TaskNode>) => {
    const measured = changes
      .getByType("dimensions")
      .flatMap(({ id, dimensions }) => (dimensions ? [[id, dimensions] as const] : []));
    if (measured.length > 0) setSizes((known) => new Map([...known, ...measured]));
  };

  return (
    <Canvas
      layout={layout}
      selected={selected}
      mostUrgent={mostUrgent?.id}
      tones={tones}
      nodes={nodes}
      edges={edges}
      nodeTypes={NODE_TYPES}
      edgeTypes={EDGE_TYPES}
      onNodesChange={measure}
      onNodeClick={selectClicked}
      onPaneClick={() => select(null)}
    >
      <GateStatus />
    </Canvas>
  );
}
