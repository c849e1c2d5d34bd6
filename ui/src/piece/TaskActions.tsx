// The buttons and links through which a task's actions are offered.

import { Button } from "../components/Button";
import { ACTION_LABELS, type Action, type TaskView } from "../shell";
import { ACTION_HELP } from "../text/actions";
import { needsUser } from "../text/tasks";
import { usePieceContext } from "./context";

type ButtonProps = { task: TaskView; action: Action; variant?: "plain" | "lead" | "link" };

/**
 * By default, the button gets the accent colour only if it is the leading action of a task that
 * waits for the user.
 */
export function ActionButton({ task, action, variant }: ButtonProps) {
  const { busy, press } = usePieceContext().actions;
  const leads = action === task.actions[0] && action !== "stop" && needsUser(task);
  return (
    <Button
      variant={variant ?? (leads ? "lead" : "plain")}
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
