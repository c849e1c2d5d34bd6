// Asking for another plan, and looking back at earlier ones.

import { FormDialog } from "../components/FormDialog";
import { Chip, type Tone } from "../components/State";
import { useRetainedState } from "../components/useRetainedState";
import type { PieceDialogProps } from "../dialogs/props";
import type { Plan, PlanState } from "../shell";
import { capitalized, count, weekdayAndTime } from "../text/format";
import "./checkpoint.css";

const TONES: Record<PlanState, Tone> = {
  proposed: "wait",
  approved: "ok",
  superseded: "dim",
  dropped: "dim",
};

export function ReplanDialog({ piece, actions, onClose }: PieceDialogProps) {
  const [feedback, setFeedback, forget] = useRetainedState(`replan/${piece.id}`, () => "");
  const run = async () => {
    await actions.replan(feedback.trim() || null);
    forget();
    onClose();
  };
  return (
    <FormDialog
      title="Ask for Another Plan"
      text="The planner proposes again, with your feedback. This plan is kept, and marked as superseded."
      submit={{ label: "Replan", run }}
      onClose={onClose}
    >
      <label className="field">
        <span>Feedback</span>
        <textarea
          rows={4}
          placeholder="What should be different"
          value={feedback}
          onChange={(event) => setFeedback(event.target.value)}
        />
      </label>
    </FormDialog>
  );
}

export function PlansDialog({ piece: { plans }, onClose }: PieceDialogProps) {
  const numbered = plans.map((plan, index) => ({ plan, number: index + 1 }));
  return (
    <FormDialog title="Plans" text="All that have been proposed, newest first." onClose={onClose}>
      <div className="boxed">
        {plans.length === 0 && <p className="dim">No plan has been proposed for this piece.</p>}
        {numbered.toReversed().map((one) => (
          <PastPlan key={one.number} {...one} />
        ))}
      </div>
    </FormDialog>
  );
}

function PastPlan({ plan, number }: { plan: Plan; number: number }) {
  return (
    <section className="past-plan" aria-label={`Plan ${number}`}>
      <div className="row">
        <b>Plan {number}</b>
        <Chip tone={TONES[plan.state]}>{capitalized(plan.state)}</Chip>
        <small className="dim end">{`${count(plan.tasks.length, "task")} · ${weekdayAndTime(plan.proposed_at)}`}</small>
      </div>
      {plan.feedback && <p className="quoted prose">Your feedback: {plan.feedback}</p>}
      {plan.tasks.map(({ task }) => (
        <details key={task.id}>
          <summary>{task.title ?? task.id}</summary>
          <p className="dim prose">{task.command ?? task.brief}</p>
          {task.needs.length > 0 && <small className="dim">Needs {task.needs.join(", ")}</small>}
        </details>
      ))}
    </section>
  );
}
