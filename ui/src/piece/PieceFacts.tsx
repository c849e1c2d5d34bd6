import { Button } from "../components/Button";
import { Countdown } from "../components/Clock";
import { Fact } from "../components/Fact";
import { POLICY_LABELS } from "../shell";
import { cap, count, joinFacts, usageLabel, weekdayAndTime } from "../text/format";
import { isFinished } from "../text/tasks";
import { usePieceContext } from "./context";

export function PieceFacts() {
  const { piece, actions, configure } = usePieceContext();
  const superseded = piece.plans.filter(({ state }) => state === "superseded").length;
  return (
    <>
      <h3>Piece</h3>
      <dl className="facts">
        <Fact name="On failure">
          {POLICY_LABELS[piece.on_failure]}
          {piece.on_failure === "auto-retry" && `, up to ${piece.max_retries}`}
        </Fact>
        <Fact name="Gate">{piece.gate === null ? "None" : <code>{piece.gate}</code>}</Fact>
        {(piece.billing || piece.scripted) && (
          <Fact name="Billing">{piece.billing ?? "None: it is scripted"}</Fact>
        )}
        {piece.billing && (
          <Fact name="Spending cap">
            <Button
              variant="link"
              title="Change the caps"
              onClick={() => configure("piece_budget_usd")}
            >
              {piece.budget_usd === null ? "Set a cap" : cap(piece.budget_usd)}
            </Button>
          </Fact>
        )}
        {piece.spec_file && (
          <Fact name="Spec file">
            <code>{piece.spec_file}</code>
          </Fact>
        )}
        {piece.plans.length > 0 && (
          <Fact name="Plans">
            <Button variant="link" onClick={() => actions.setForm({ kind: "plans" })}>
              {joinFacts(
                count(piece.plans.length, "plan"),
                superseded > 0 && `${superseded} superseded`,
              )}
            </Button>
          </Fact>
        )}
        {piece.deadline && !isFinished(piece) && (
          <div>
            <dt>Deadline</dt>
            <dd title="Nothing starts after this time">
              {weekdayAndTime(piece.deadline)} · in <Countdown until={piece.deadline} />
            </dd>
          </div>
        )}
        {piece.usage && <Fact name="Usage">{usageLabel(piece.usage)}</Fact>}
      </dl>
      <div className="row buttons halves">
        <Button onClick={() => configure("on_failure")}>Configure Piece</Button>
        {piece.state !== "done" && (
          <Button onClick={() => actions.setForm({ kind: "add" })}>Add Task</Button>
        )}
      </div>
    </>
  );
}
