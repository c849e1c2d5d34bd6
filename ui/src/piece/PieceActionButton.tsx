import { Button } from "../components/Button";
import type { PieceAction } from "../shell";
import { PIECE_ACTION_HELP, pieceActionLabel } from "../text/actions";
import { useShown } from "./context";

/** Only these take the accent: the window never urges holding work back or giving it up. */
const MOVES_WORK_ON: PieceAction[] = ["start", "retry-all-failed", "resume"];

export function PieceActionButton({
  action,
  look,
}: {
  action: PieceAction;
  look?: "plain" | "lead";
}) {
  const { piece, actions } = useShown();
  const movesOn = MOVES_WORK_ON.includes(action) || action === piece.checkpoint?.action;
  return (
    <Button
      look={look ?? (movesOn && action === piece.actions[0] ? "lead" : "plain")}
      title={PIECE_ACTION_HELP[action]}
      disabled={actions.busy}
      onClick={() => actions.onPiece(action)}
    >
      {pieceActionLabel(piece, action)}
    </Button>
  );
}
