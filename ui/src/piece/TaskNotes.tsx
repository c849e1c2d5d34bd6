// What the engine and the agent have noted about a task.

import { TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Elapsed } from "../components/Clock";
import type { RefusedView, TaskView } from "../shell";
import { count } from "../text/format";
import { accepts, needsUser } from "../text/tasks";
import { usePieceContext } from "./context";
import { ActionButton } from "./TaskActions";

/** Signs of trouble in a live agent. */
export function WarningSigns({ task: { silent_since, warning } }: { task: TaskView }) {
  return (
    <>
      {silent_since && (
        <small className="wait whole">
          Silent for <Elapsed over={[{ started_at: silent_since, ended_at: null }]} />
        </small>
      )}
      {warning && (
        <small className="wait note" title={warning}>
          May be going in circles. <TextWithCode text={warning} />
        </small>
      )}
    </>
  );
}

export function InboxCount({ task: { inbox } }: { task: TaskView }) {
  if (inbox.length === 0) return null;
  return (
    <small className="go" title={inbox.join("\n")}>
      {count(inbox.length, "nudge")} waiting
    </small>
  );
}

/** How a diagnosis or a recovery is going, and what came of it. */
export function RecoveryNotes({ task }: { task: TaskView }) {
  const { stage, failure, mishap, diagnosis } = task;
  const waits = needsUser(task);
  return (
    <>
      {waits && failure && stage && (
        <small className="go" role="status">
          {stage}…
        </small>
      )}
      {task.refused && <Refused {...task.refused} />}
      {mishap && (
        <small className="bad note" title={mishap}>
          <TextWithCode text={mishap} />
        </small>
      )}
      {waits && diagnosis && (
        <section className="diagnosis" aria-label="Diagnosis">
          <p className="note prose" title={diagnosis.explanation}>
            <TextWithCode text={diagnosis.explanation} />
          </p>
          {accepts(task, diagnosis.action) && (
            <div className="row">
              <small className="dim grow">Diagnosis advises</small>
              <ActionButton task={task} action={diagnosis.action} variant="plain" />
            </div>
          )}
        </section>
      )}
    </>
  );
}

function Refused({ item, of, allow }: RefusedView) {
  const { actions } = usePieceContext();
  return (
    <section className="diagnosis" aria-label="Sandbox">
      <p className="note prose" title={item}>
        The sandbox kept it from <code>{item}</code>.
      </p>
      <div className="row">
        <Button disabled={actions.busy} onClick={() => actions.setLive("allow", allow, of)}>
          {of.scope === "piece" ? "Allow for This Piece" : "Allow for This Project"}
        </Button>
      </div>
    </section>
  );
}

export function Notes({ heading, notes }: { heading: string; notes: string[] }) {
  if (notes.length === 0) return null;
  return (
    <>
      <h3>{heading}</h3>
      <ul className="notes">
        {[...new Set(notes)].map((note) => (
          <li key={note} className="prose">
            <TextWithCode text={note} />
          </li>
        ))}
      </ul>
    </>
  );
}
