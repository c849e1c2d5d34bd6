import { Confirm } from "../components/Confirm";
import type { Actions } from "../piece/useActions";
import type { PieceView } from "../shell";
import { taskWithId } from "../text/tasks";
import { ModelsDialog } from "./ModelsDialog";
import { RestoreDialog } from "./RestoreDialog";
import { NudgeDialog, RetryWithDialog, TakeOverDialog, UnblockDialog } from "./SteeringDialogs";
import { TaskDialog } from "./TaskDialog";

type Props = { piece: PieceView; actions: Actions };

/** Whatever an action asks before it is sent. */
export function ActionDialogs({ piece, actions }: Props) {
  const { question, closeQuestion } = actions;
  if (question) return <Confirm question={question} onClose={closeQuestion} />;
  return <OpenForm piece={piece} actions={actions} />;
}

function OpenForm({ piece, actions }: Props) {
  const { form } = actions;
  const common = { piece, actions, onClose: () => actions.setForm(null) };
  if (form?.kind === "add") return <TaskDialog {...common} />;
  if (form?.kind === "models") return <ModelsDialog {...common} />;
  const task = taskWithId(piece, form?.task);
  if (!task) return null;
  switch (form?.kind) {
    case "unblock":
      return <UnblockDialog {...common} task={task} />;
    case "nudge":
      return <NudgeDialog {...common} task={task} />;
    case "take-over":
      return <TakeOverDialog {...common} task={task} />;
    case "retry-with":
      return <RetryWithDialog {...common} task={task} />;
    case "edit":
      return <TaskDialog {...common} task={task} />;
    case "restore":
      return <RestoreDialog {...common} task={task} attempt={form.attempt} />;
  }
}
