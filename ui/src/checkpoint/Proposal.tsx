// A task of the plan that waits for approval: on the graph, and in the inspector.

import { Button } from "../components/Button";
import { Fact } from "../components/Fact";
import { StateIcon } from "../components/State";
import { CardTitle } from "../graph/CardTitle";
import { usePieceContext } from "../piece/context";
import { InspectorTitle, Related } from "../piece/InspectorParts";
import { capitalized } from "../text/format";
import { type Proposal, proposalsOf } from "../text/sprints";
import { taskName, tasksWithIds } from "../text/tasks";

const EXCERPT_CHARS = 120;

export function ProposalCard({ proposal }: { proposal: Proposal }) {
  const { selected } = usePieceContext();
  const { task } = proposal;
  return (
    <article
      className="card nopan card-proposed"
      aria-label={taskName(proposal)}
      aria-current={proposal.id === selected}
    >
      <div className="row top">
        <StateIcon state="draft" label="proposed" />
        <CardTitle task={proposal} />
      </div>
      <small className="dim clamp">
        <span className="go">Proposed</span> ·{" "}
        {(task.command ?? task.brief)?.slice(0, EXCERPT_CHARS)}
      </small>
    </article>
  );
}

export function ProposalDetails({ proposal }: { proposal: Proposal }) {
  const { piece, actions } = usePieceContext();
  const { task, phase, parent, needs } = proposal;
  const facts = Object.entries({
    Phase: capitalized(phase),
    Agent: task.agent,
    Model: task.model,
    Area: task.area,
    Gate: task.gate,
    Touches: task.touches.join(", "),
  });
  return (
    <>
      <InspectorTitle>{taskName(proposal)}</InspectorTitle>
      <p className={`dim prose ${task.command ? "mono" : ""}`}>{task.command ?? task.brief}</p>
      <div className="row buttons">
        <Button onClick={() => actions.setForm({ kind: "edit-proposal", task: task.id })}>
          Edit
        </Button>
        <Button disabled={actions.busy} onClick={() => actions.removeTask(proposal)}>
          Remove
        </Button>
      </div>
      <h3>Proposed</h3>
      <dl className="facts">
        {facts.map(
          ([name, value]) =>
            value && (
              <Fact key={name} name={name}>
                {value}
              </Fact>
            ),
        )}
      </dl>
      <Related
        heading="Needs"
        tasks={tasksWithIds([...piece.tasks, ...proposalsOf(piece)], needs)}
      />
      <Related heading="Proposed by" tasks={tasksWithIds(piece.tasks, [parent])} />
    </>
  );
}
