import { Button } from "../components/Button";
import { Countdown } from "../components/Clock";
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
        <div>
          <dt>On failure</dt>
          <dd>
            {POLICY_LABELS[piece.on_failure]}
            {piece.on_failure === "auto-retry" && `, up to ${piece.max_retries}`}
          </dd>
        </div>
        <div>
          <dt>Gate</dt>
          <dd>{piece.gate === null ? "None" : <code>{piece.gate}</code>}</dd>
        </div>
        {(piece.billing || piece.scripted) && (
          <div>
            <dt>Billing</dt>
            <dd>{piece.billing ?? "None: it is scripted"}</dd>
          </div>
        )}
        {piece.billing && (
          <div>
            <dt>Spending cap</dt>
            <dd>
              <Button
                variant="link"
                title="Change the caps"
                onClick={() => configure("piece_budget_usd")}
              >
                {piece.budget_usd === null ? "Set a cap" : cap(piece.budget_usd)}
              </Button>
            </dd>
          </div>
        )}
        {piece.spec_file && (
          <div>
            <dt>Spec file</dt>
            <dd>
              <code>{piece.spec_file}</code>
            </dd>
          </div>
        )}
        {piece.plans.length > 0 && (
          <div>
            <dt>Plans</dt>
            <dd>
              <Button variant="link" onClick={() => actions.setForm({ kind: "plans" })}>
                {joinFacts(
                  count(piece.plans.length, "plan"),
                  superseded > 0 && `${superseded} superseded`,
                )}
              </Button>
            </dd>
          </div>
        )}
        {piece.deadline && !isFinished(piece) && (
          <div>
            <dt>Deadline</dt>
            <dd title="Nothing starts after this time">
              {weekdayAndTime(piece.deadline)} · in <Countdown until={piece.deadline} />
            </dd>
          </div>
        )}
        {piece.usage && (
          <div>
            <dt>Usage</dt>
            <dd>{usageLabel(piece.usage)}</dd>
          </div>
        )}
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
