import { Button } from "../components/Button";
import { POLICY_LABELS } from "../shell";
import { cap, usageWords } from "../text/format";
import { useShown } from "./context";

export function PieceFacts() {
  const { piece, actions, configure } = useShown();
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
                look="link"
                title="Change the caps"
                onClick={() => configure("piece_budget_usd")}
              >
                {piece.budget_usd === null ? "Set a cap" : cap(piece.budget_usd)}
              </Button>
            </dd>
          </div>
        )}
        {piece.usage && (
          <div>
            <dt>Usage</dt>
            <dd>{usageWords(piece.usage)}</dd>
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
