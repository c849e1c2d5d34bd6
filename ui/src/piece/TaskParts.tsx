// What a task's card, its row and the inspector have in common.

import { Fragment } from "react";
import type { AgentPlace } from "../app/place";
import { Button } from "../components/Button";
import { Countdown, Elapsed } from "../components/Clock";
import { Dropdown, DropdownItem } from "../components/Dropdown";
import { StateIcon } from "../components/State";
import { ACTION_LABELS, type AttemptView, type TaskView } from "../shell";
import { dollars, dotted } from "../text/format";
import { needsPerson, outcome, stateWords } from "../text/tasks";
import { useShown } from "./context";
import { commandFor, isShown, RETRY_FRESH } from "./useActions";

export function TaskActions({ task, withFresh }: { task: TaskView; withFresh?: boolean }) {
  const { busy, onTask } = useShown().actions;
  const shown = task.actions.filter(isShown);
  if (shown.length === 0) return null;
  return (
    <div className="row buttons">
      {shown.map((action) => (
        <Fragment key={action}>
          <Button
            look={action === task.actions[0] && needsPerson(task) ? "lead" : "plain"}
            disabled={busy}
            onClick={() => onTask(task, commandFor(action))}
          >
            {ACTION_LABELS[action]}
          </Button>
          {withFresh && action === "retry" && task.attempts.length > 0 && (
            <Button
              disabled={busy}
              title="Keeps a snapshot of the work so far, and starts over from the piece's branch"
              onClick={() => onTask(task, RETRY_FRESH)}
            >
              Retry Fresh
            </Button>
          )}
        </Fragment>
      ))}
    </div>
  );
}

/** Opening the latest attempt keeps to the latest, so that a retry is followed. */
export const placeOf = (task: TaskView, { number }: AttemptView): AgentPlace => ({
  task: task.id,
  attempt: number === task.attempts.at(-1)?.number ? undefined : number,
});

export function OpenAgentView({ task }: { task: TaskView }) {
  const { openAgent } = useShown();
  if (task.attempts.length === 0) return null;
  return (
    <Button look="link" onClick={() => openAgent({ task: task.id })}>
      Open Agent View
    </Button>
  );
}

export function PreviousAttempts({ task }: { task: TaskView }) {
  const { openAgent } = useShown();
  const previous = task.attempts.slice(0, -1);
  const [only] = previous;
  if (!only) return null;
  if (previous.length === 1) {
    return (
      <Button look="link" onClick={() => openAgent(placeOf(task, only))}>
        Previous attempt
      </Button>
    );
  }
  return (
    <Dropdown look="link" label={`Previous attempts (${previous.length})`}>
      <AttemptItems task={task} attempts={previous} />
    </Dropdown>
  );
}

/** Newest first. */
export function AttemptItems({ task, attempts }: { task: TaskView; attempts: AttemptView[] }) {
  const { openAgent } = useShown();
  return attempts.toReversed().map((attempt) => (
    <DropdownItem key={attempt.number} onClick={() => openAgent(placeOf(task, attempt))}>
      <AttemptLine task={task} attempt={attempt} prefix="Attempt " />
    </DropdownItem>
  ));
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

/** What it is doing or waiting for. */
export function TaskStatus({ task }: { task: TaskView }) {
  const until = task.state === "waiting" && task.waiting_until;
  if (until) {
    return (
      <>
        {task.stage ?? "Waiting"} · in <Countdown until={until} />
      </>
    );
  }
  if (needsPerson(task)) return task.failure?.label ?? stateWords(task);
  return task.stage ?? stateWords(task);
}

/** What it has taken so far. */
export function TaskFigures({ task }: { task: TaskView }) {
  if (task.attempts.length === 0) return null;
  const retries = `${task.retries} ${task.retries === 1 ? "retry" : "retries"}`;
  const rest = dotted(dollars(task.cost_usd), task.retries > 0 && retries);
  return (
    <>
      <Elapsed over={task.attempts} />
      {rest && ` · ${rest}`}
    </>
  );
}
