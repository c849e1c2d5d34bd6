// A task's menus. They are in a separate file from its buttons, so that the first screen need not
// load them.

import { Fragment } from "react";
import { Button } from "../components/Button";
import { Dropdown, DropdownItem } from "../components/Dropdown";
import { ACTION_LABELS, type Action, type AttemptView, type TaskView } from "../shell";
import { ACTION_HELP } from "../text/actions";
import { usePieceContext } from "./context";
import { ActionButton } from "./TaskActions";
import { AttemptLine, attemptRoute } from "./TaskParts";
import { RETRY } from "./useActions";

export function ActionItems({ task, only }: { task: TaskView; only: Action[] }) {
  const { press } = usePieceContext().actions;
  return only.map((action) => (
    <DropdownItem key={action} help={ACTION_HELP[action]} onClick={() => press(task, action)}>
      {ACTION_LABELS[action]}
    </DropdownItem>
  ));
}

/** Shows all of the task's actions, with the rare ones in a menu. */
export function AllActions({ task }: { task: TaskView }) {
  const { actions } = usePieceContext();
  return (
    <div className="row buttons">
      {task.actions.map((action) => (
        <Fragment key={action}>
          <ActionButton task={task} action={action} />
          {action === "retry" && task.offers_fresh_retry && (
            <Button
              disabled={actions.busy}
              title="Keeps a snapshot of the work so far, and starts over from the piece's branch"
              onClick={() => actions.onTask(task, { ...RETRY, fresh: true })}
            >
              Retry Fresh
            </Button>
          )}
        </Fragment>
      ))}
      {task.editable && (
        <Button onClick={() => actions.setForm({ kind: "edit", task: task.id })}>Edit</Button>
      )}
      {(task.further_actions.length > 0 || task.offers_other_agent || task.removable) && (
        <Dropdown label="More">
          <ActionItems task={task} only={task.further_actions} />
          {task.offers_other_agent && (
            <DropdownItem
              help="A new attempt, by an agent or a model that you name"
              onClick={() => actions.setForm({ kind: "retry-with", task: task.id })}
            >
              Retry with Another Agent or Model
            </DropdownItem>
          )}
          {task.removable && (
            <DropdownItem help="Takes it out of the piece" onClick={() => actions.removeTask(task)}>
              Remove
            </DropdownItem>
          )}
        </Dropdown>
      )}
    </div>
  );
}

export function PreviousAttempts({ task }: { task: TaskView }) {
  const { openAgent } = usePieceContext();
  const previous = task.attempts.slice(0, -1);
  const [only] = previous;
  if (!only) return null;
  if (previous.length === 1) {
    return (
      <Button variant="link" onClick={() => openAgent(attemptRoute(task, only))}>
        Previous attempt
      </Button>
    );
  }
  return (
    <Dropdown variant="link" label={`Previous attempts (${previous.length})`}>
      <AttemptItems task={task} attempts={previous} />
    </Dropdown>
  );
}

/** Newest first. */
export function AttemptItems({ task, attempts }: { task: TaskView; attempts: AttemptView[] }) {
  const { openAgent } = usePieceContext();
  return attempts.toReversed().map((attempt) => (
    <DropdownItem key={attempt.number} onClick={() => openAgent(attemptRoute(task, attempt))}>
      <AttemptLine task={task} attempt={attempt} prefix="Attempt " />
    </DropdownItem>
  ));
}

export function MoreActions({ task, only }: { task: TaskView; only: Action[] }) {
  return (
    <Dropdown label="More">
      <ActionItems task={task} only={only} />
    </Dropdown>
  );
}
