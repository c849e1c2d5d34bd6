import type { Layer, Value } from "../shell";
import "../flow/flow.css";

const PIPELINES = [
  {
    label: "Plan and build",
    help: "An agent proposes the tasks, and others build them.",
    phases: ["plan", "build"],
  },
  {
    label: "Full pipeline",
    help: "A spec and an architecture first, and a check of the whole at the end.",
    phases: ["spec", "architecture", "plan", "build", "integrate"],
  },
];

type Props = { flow: Record<string, Value | null>; set: (changed: Layer) => void };

export function PipelineChoice({ flow, set }: Props) {
  const phases = [flow.phases ?? ["plan", "build"]].flat().join();
  return (
    <div className="halves" role="radiogroup" aria-label="Phases">
      {PIPELINES.map((pipeline) => (
        <div
          key={pipeline.label}
          className="option"
          data-chosen={phases === pipeline.phases.join()}
        >
          <label>
            <input
              type="radio"
              name="phases"
              checked={phases === pipeline.phases.join()}
              onChange={() => set({ phases: pipeline.phases })}
            />
            <b>{pipeline.label}</b>
            <span className="dim">{pipeline.help}</span>
          </label>
        </div>
      ))}
    </div>
  );
}
