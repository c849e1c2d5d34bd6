import { ArrowRight } from "lucide-react";
import { Elapsed } from "../components/Clock";
import { Chip, ScriptedChip, StateIcon, toneOf } from "../components/State";
import type { PieceView } from "../shell";
import { capitalized, count, spending, usageLabel, usageShare } from "../text/format";
import { inState } from "../text/tasks";
import { PieceMenu } from "./PieceMenu";

export function PieceHeader({ piece }: { piece: PieceView }) {
  const { state, tasks, started_at, rested_at } = piece;
  const cost = spending(piece.cost_usd, piece.budget_usd);
  const shownState = state === "review" && piece.final_check?.state === "failed" ? "failed" : state;
  const branch = piece.base ? `${piece.branch} → ${piece.base}` : piece.branch;
  return (
    <header className="row">
      <h1 className="clip" title={piece.name}>
        {piece.name}
      </h1>
      <span className="piece-state" role="status">
        <Chip tone={toneOf(shownState)}>
          <span aria-hidden>
            <StateIcon state={shownState} />
          </span>
          {piece.queued && state === "running" ? "Queued" : capitalized(state)}
        </Chip>
      </span>
      {piece.scripted && <ScriptedChip />}
      <span className="dim whole">
        {state === "draft"
          ? tasks.length > 0
            ? count(tasks.length, "task")
            : "Not planned yet"
          : `${inState(tasks, "done").length} of ${tasks.length} done`}
        {started_at && " · "}
        {started_at && <Elapsed over={[{ started_at, ended_at: rested_at }]} />}
        {cost && <span title="The agent's own estimate"> · {cost} est.</span>}
      </span>
      {piece.usage && (
        <span className="dim clip usage" title={usageLabel(piece.usage)}>
          · {usageShare(piece.usage)}
        </span>
      )}
      <code className="dim end clip shrinks-first" title={branch}>
        {piece.branch}
        {piece.base && <ArrowRight className="onto" size={12} aria-label="based on" />}
        {piece.base}
      </code>
      <PieceMenu />
    </header>
  );
}
