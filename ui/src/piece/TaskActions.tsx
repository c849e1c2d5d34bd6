// The buttons, links and menus through which a task's actions are offered.

import { Fragment } from "react";
import { Button } from "../components/Button";
import { Dropdown, DropdownItem } from "../components/Dropdown";
import { ACTION_LABELS, type Action, type TaskView } from "../shell";
import { ACTION_HELP } from "../text/actions";
import { needsPerson } from "../text/tasks";
import { useShown } from "./context";
import { RETRY } from "./useActions";

type ButtonProps = { task: TaskView; action: Action; look?: "plain" | "lead" | "link" };

/** By itself it takes the accent only where it is the way on for a task that waits for one. */
export function ActionButton({ task, action, look }: ButtonProps) {
  const { busy, press } = useShown().actions;
  const leads = action === task.actions[0] && action !== "stop" && needsPerson(task);
  return (
    <Button
      look={look ?? (leads ? "lead" : "plain")}
      title={ACTION_HELP[action]}
      disabled={busy}
      onClick={() => press(task, action)}
    >
      {ACTION_LABELS[action]}
    </Button>
  );
}

export function ActionButtons({ task, only = task.actions }: { task: TaskView; only?: Action[] }) {
  if (only.length === 0) return null;
  return (
    <div className="row buttons">
      {only.map((action) => (
        <ActionButton key={action} task={task} action={action} />
      ))}
    </div>
  );
}

export function ActionItems({ task, only }: { task: TaskView; only: Action[] }) {
  const { press } = useShown().actions;
  return only.map((action) => (
    <DropdownItem key={action} help={ACTION_HELP[action]} onClick={() => press(task, action)}>
      {ACTION_LABELS[action]}
    </DropdownItem>
  ));
}

/** All that can be done to the task, with what is rare in a menu. */
export function AllActions({ task }: { task: TaskView }) {
  const { actions } = useShown();
  const canRetry = task.actions.includes("retry") && task.attempts.length > 0;
  const canChangeModel = canRetry && task.agent !== null && task.agent !== "scripted";
  const canRemove = task.editable && task.attempts.length === 0;
  return (
    <div className="row buttons">
      {task.actions.map((action) => (
        <Fragment key={action}>
          <ActionButton task={task} action={action} />
          {action === "retry" && canRetry && (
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
      {(task.further_actions.length > 0 || canChangeModel || canRemove) && (
        <Dropdown label="More">
          <ActionItems task={task} only={task.further_actions} />
          {canChangeModel && (
            <DropdownItem
              help="A new attempt, by an agent or a model that you name"
              onClick={() => actions.setForm({ kind: "retry-with", task: task.id })}
            >
              Retry with Another Agent or Model
            </DropdownItem>
          )}
          {canRemove && (
            <DropdownItem help="Takes it out of the piece" onClick={() => actions.removeTask(task)}>
              Remove
            </DropdownItem>
          )}
        </Dropdown>
      )}
    </div>
  );
}
