import { Panel } from "@xyflow/react";
import { StateIcon } from "../components/State";
import { usePieceContext } from "../piece/context";
import type { GateActivity } from "../shell";
import { count } from "../text/format";

function words(activity: GateActivity): string {
  switch (activity.of) {
    case "base":
      return "Checking the untouched base";
    case "tip":
      return "Gating the branch by itself";
    case "final":
      return "Checking a fresh clone";
    case "request":
      return "Gating what is to be merged or pushed";
    case "batch": {
      const { tasks, suspects } = activity;
      if (suspects.length > 1) {
        return `${suspects.length} tasks fail together: gating ${tasks.length} of them`;
      }
      return `Gating ${count(tasks.length, "task")}${tasks.length > 1 ? " together" : ""}`;
    }
  }
}

/**
 * Says what the gate is doing. It floats over the graph, so that no card moves when a run begins.
 */
export function GateStatus() {
  const { gating } = usePieceContext().piece;
  if (!gating) return null;
  return (
    <Panel position="top-right" className="row gate-status" role="status">
      <StateIcon state="landing" label="gate" />
      <small>{words(gating)}</small>
    </Panel>
  );
}
