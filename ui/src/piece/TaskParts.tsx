// What a task's card, its row and the inspector have in common.

import type { AgentRoute } from "../app/route";
import { Button } from "../components/Button";
import { Countdown, Elapsed } from "../components/Clock";
import { StateIcon } from "../components/State";
import type { AttemptView, TaskView } from "../shell";
import { dollars, joinFacts } from "../text/format";
import { needsUser, outcome, stateLabel } from "../text/tasks";
import { usePieceContext } from "./context";

/**
 * The route to an attempt. For the latest one it has no number, so that the view follows a retry.
 */
export const attemptRoute = (task: TaskView, { number }: AttemptView): AgentRoute => ({
  task: task.id,
  attempt: number === task.attempts.at(-1)?.number ? undefined : number,
});

export function OpenAgentView({ task }: { task: TaskView }) {
  const { openAgent } = usePieceContext();
  if (task.attempts.length === 0) return null;
  return (
    <Button variant="link" onClick={() => openAgent({ task: task.id })}>
      Open Agent View
    </Button>
  );
}

export function RestoreLink({ task, attempt }: { task: TaskView; attempt: AttemptView }) {
  const { setForm } = usePieceContext().actions;
  const { snapshot, number } = attempt;
  if (!snapshot) return null;
  return (
    <Button
      variant="link"
      className="restore"
      onClick={() =>
        setForm({ kind: "restore", task: task.id, snapshot, name: `Attempt ${number}` })
      }
    >
      Restore into a Folder
    </Button>
  );
}

type LineProps = { task: TaskView; attempt: AttemptView; prefix?: string };

export function AttemptLine({ task, attempt, prefix = "" }: LineProps) {
  const { state, words } = outcome(task, attempt);
  return (
    <>
      <StateIcon state={state} />
      <span className="clip" title={attempt.failure?.reason}>
        {`${prefix}${attempt.number} · ${words}`}
      </span>
      <small className="dim end">
        <Elapsed over={[attempt]} />
      </small>
    </>
  );
}

/** Says what the task is doing or waiting for. */
export function TaskStatus({ task }: { task: TaskView }) {
  if (task.state === "waiting") {
    const until = task.waiting_until;
    return (
      <>
        {task.failure?.label ?? "Waiting"}
        {until && (
          <>
            {" · "}
            <span className="whole">
              resumes in <Countdown until={until} />
            </span>
          </>
        )}
      </>
    );
  }
  if (needsUser(task)) return task.failure?.label ?? stateLabel(task);
  return task.stage ?? stateLabel(task);
}

/** Shows the time, cost and retries that the task has taken so far. */
export function TaskFigures({ task }: { task: TaskView }) {
  if (task.attempts.length === 0) return null;
  const retries = `${task.retries} ${task.retries === 1 ? "retry" : "retries"}`;
  const rest = joinFacts(dollars(task.cost_usd), task.retries > 0 && retries);
  return (
    <>
      <Elapsed over={task.attempts} />
      {rest && ` · ${rest}`}
    </>
  );
}
