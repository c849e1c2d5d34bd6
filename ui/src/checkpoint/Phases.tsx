import { ChevronRight } from "lucide-react";
import { StateIcon } from "../components/State";
import type { PieceView, SprintState } from "../shell";
import { capitalized } from "../text/format";
import "./checkpoint.css";

const STYLES = {
  in_progress: { state: "running", words: "in progress" },
  checkpoint: { state: "checkpoint", words: "at a checkpoint" },
  completed: { state: "done", words: "completed" },
  aborted: { state: "skipped", words: "aborted" },
} as const satisfies Record<SprintState, unknown>;

const UNOPENED = { state: "pending", words: "not opened" } as const;

/** Shows each phase with the state of its latest sprint, unless the piece has only one phase. */
export function Phases({ piece: { phases, sprints } }: { piece: PieceView }) {
  if (phases.length < 2) return null;
  const present = sprints.at(-1)?.phase ?? phases[0];
  return (
    <ol className="row phases" aria-label="Phases" data-many={phases.length > 3}>
      {phases.map((phase, index) => {
        const sprint = sprints.findLast((one) => one.phase === phase);
        const { state, words } = sprint ? STYLES[sprint.state] : UNOPENED;
        const name = capitalized(phase);
        return (
          <li
            key={phase}
            className="row"
            title={`${name}: ${words}`}
            aria-current={phase === present && "step"}
          >
            {index > 0 && <ChevronRight size={11} />}
            <StateIcon state={state} label={`${name}: ${words}`} />
            <span aria-hidden>{name}</span>
          </li>
        );
      })}
    </ol>
  );
}
