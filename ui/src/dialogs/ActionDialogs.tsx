import type { Navigate } from "../app/route";
import { BreakerDialog } from "../checkpoint/BreakerDialog";
import { PlansDialog, ReplanDialog } from "../checkpoint/PlanDialogs";
import { Confirm } from "../components/Confirm";
import { lazyComponent } from "../components/lazyComponent";
import type { Actions } from "../piece/useActions";
import type { PieceView } from "../shell";
import { proposalsOf } from "../text/sprints";
import { taskWithId } from "../text/tasks";
import { ExportDialog } from "./ExportDialog";
import { ModelsDialog } from "./ModelsDialog";
import { RestoreDialog } from "./RestoreDialog";
import { NudgeDialog, RetryWithDialog, TakeOverDialog, UnblockDialog } from "./SteeringDialogs";
import { TaskDialog } from "./TaskDialog";
import { ContinueWithDialog, StartLaterDialog } from "./WaitDialogs";

const PlanEditor = lazyComponent(
  async () => (await import("../checkpoint/PlanEditor")).PlanEditor,
  null,
);

/** `navigate` is for the links that lead out of a dialog. */
type Props = { piece: PieceView; actions: Actions; navigate?: Navigate };

/** The confirmation or form that an action shows before it is sent. */
export function ActionDialogs(props: Props) {
  const { confirmation, closeConfirmation } = props.actions;
  if (confirmation) return <Confirm confirmation={confirmation} onClose={closeConfirmation} />;
  return <OpenForm {...props} />;
}

function OpenForm({ piece, actions, navigate }: Props) {
  const { form } = actions;
  const common = { piece, actions, onClose: () => actions.setForm(null) };
  switch (form?.kind) {
    case "add":
      return <TaskDialog {...common} />;
    case "edit-proposal": {
      const proposal = proposalsOf(piece).find(({ id }) => id === form.task);
      return proposal && <TaskDialog {...common} task={proposal} />;
    }
    case "continue-with":
      return <ContinueWithDialog {...common} />;
    case "start-later":
      return <StartLaterDialog {...common} />;
    case "models":
      return <ModelsDialog {...common} />;
    case "replan":
      return <ReplanDialog {...common} />;
    case "edit-plan":
      return <PlanEditor {...common} />;
    case "plans":
      return <PlansDialog {...common} />;
    case "export":
      return <ExportDialog {...common} />;
    case "breaker":
      return (
        <BreakerDialog
          {...common}
          openAgent={(agent) => navigate?.({ view: "piece", piece: piece.id, agent })}
        />
      );
  }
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
      return <RestoreDialog {...common} task={task} snapshot={form.snapshot} label={form.name} />;
  }
}
