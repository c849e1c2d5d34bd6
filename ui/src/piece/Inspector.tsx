import { CheckpointSummary } from "../checkpoint/CheckpointSummary";
import { ProposalDetails } from "../checkpoint/Proposal";
import { proposalsOf } from "../text/sprints";
import { usePieceContext } from "./context";
import { PieceFacts } from "./PieceFacts";
import { TaskDetails } from "./TaskDetails";

export function Inspector() {
  const { piece, selected } = usePieceContext();
  const task = piece.tasks.find(({ id }) => id === selected);
  const proposal = proposalsOf(piece).find(({ id }) => id === selected);
  return (
    <aside
      key={selected}
      className="inspector"
      aria-label="Inspector"
      data-of={task || proposal ? "task" : piece.checkpoint ? "checkpoint" : "piece"}
    >
      {task && <TaskDetails task={task} />}
      {proposal && <ProposalDetails proposal={proposal} />}
      {!task && !proposal && (
        <>
          <h2>{piece.name}</h2>
          {piece.goal && <p className="dim prose brief">{piece.goal}</p>}
          {piece.checkpoint ? (
            <CheckpointSummary checkpoint={piece.checkpoint} />
          ) : (
            piece.tasks.length > 0 && (
              <p className="dim">Select a task to see its brief, attempts and work.</p>
            )
          )}
        </>
      )}
      <PieceFacts />
    </aside>
  );
}
