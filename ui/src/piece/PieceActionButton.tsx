import { Button } from "../components/Button";
import type { PieceAction } from "../shell";
import { PIECE_ACTION_HELP, pieceActionLabel } from "../text/actions";
import { usePieceContext } from "./context";

/**
 * Only these actions get the accent colour, since the window never urges the user to hold work back
 * or give it up.
 */
const FORWARD_ACTIONS: PieceAction[] = ["start", "retry-all-failed", "resume"];

export function PieceActionButton({
  action,
  variant,
}: {
  action: PieceAction;
  variant?: "plain" | "lead";
}) {
  const { piece, actions } = usePieceContext();
  const movesOn = FORWARD_ACTIONS.includes(action) || action === piece.checkpoint?.action;
  return (
    <Button
      variant={variant ?? (movesOn && action === piece.actions[0] ? "lead" : "plain")}
      title={PIECE_ACTION_HELP[action]}
      disabled={actions.busy}
      onClick={() => actions.onPiece(action)}
    >
      {pieceActionLabel(piece, action)}
    </Button>
  );
}
