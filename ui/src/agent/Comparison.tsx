import { useState } from "react";
import { Elapsed } from "../components/Clock";
import { Dropdown, DropdownItem } from "../components/Dropdown";
import { Empty } from "../components/Loaded";
import { StateIcon } from "../components/State";
import { usePieceContext } from "../piece/context";
import { AttemptLine } from "../piece/TaskParts";
import type { AttemptView, TaskView } from "../shell";
import { count, dollars, joinFacts } from "../text/format";
import { outcome } from "../text/tasks";
import { FilterChoice } from "./Toolbar";
import { useAttemptViewer } from "./useViewer";
import { Viewer } from "./Viewer";

/** Shows two attempts side by side, starting with the current one and the one before it. */
export function Comparison({ task, attempt }: { task: TaskView; attempt: AttemptView }) {
  if (task.attempts.length < 2) {
    return (
      <Empty title="There is only one attempt">
        <p>After a retry, two attempts show here side by side.</p>
      </Empty>
    );
  }
  const later = Math.max(1, task.attempts.indexOf(attempt));
  return (
    <div className="comparison">
      <Side task={task} side="Left" first={later - 1} />
      <Side task={task} side="Right" first={later} />
    </div>
  );
}

function Side({ task, side, first }: { task: TaskView; side: string; first: number }) {
  const { piece } = usePieceContext();
  const [index, setIndex] = useState(first);
  const attempt = task.attempts[index] as AttemptView;
  const viewer = useAttemptViewer(piece, task, attempt, "start");
  const { state, words } = outcome(task, attempt);
  const { agent_label, model, turns, cost_usd, failure } = attempt;
  return (
    <div className="screen">
      <div className="toolbar">
        <div className="row">
          <Dropdown label={`Attempt ${attempt.number}`}>
            {task.attempts.map((one, index) => (
              <DropdownItem key={one.number} onClick={() => setIndex(index)}>
                <AttemptLine task={task} attempt={one} prefix="Attempt " />
              </DropdownItem>
            ))}
          </Dropdown>
          <StateIcon state={state} />
          <span className="clip grow" title={failure?.reason ?? words}>
            {words}
          </span>
          <FilterChoice {...viewer} />
        </div>
        <small className="dim clip">
          <Elapsed over={[attempt]} /> ·{" "}
          {joinFacts(
            agent_label ?? "Command",
            model,
            turns > 0 && count(turns, "turn"),
            dollars(cost_usd),
          )}
        </small>
      </div>
      <Viewer viewer={viewer} label={`${side} transcript`} />
    </div>
  );
}
