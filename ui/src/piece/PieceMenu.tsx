import { DropdownItem, IconDropdown } from "../components/Dropdown";
import type { PieceAction } from "../shell";
import { PIECE_ACTION_HELP, PIECE_ACTION_LABELS } from "../text/actions";
import { usePieceContext } from "./context";

/** These actions are only in the menu, away from the buttons that are pressed every day. */
export const MENU_ONLY_ACTIONS: PieceAction[] = ["close", "reset"];

/** The menu of the piece's actions that are too rare for its action bar. */
export function PieceMenu() {
  const { piece, actions, configure, leave } = usePieceContext();
  return (
    <IconDropdown label="More for this piece">
      {piece.state !== "done" && (
        <DropdownItem
          help="Also while the piece runs"
          onClick={() => actions.setForm({ kind: "add" })}
        >
          Add Task
        </DropdownItem>
      )}
      <DropdownItem
        help="For a task and for the piece"
        onClick={() => configure("piece_budget_usd")}
      >
        Spending Caps
      </DropdownItem>
      <DropdownItem
        help="What your model changes in this project suggest"
        onClick={() => actions.setForm({ kind: "models" })}
      >
        Model Advice
      </DropdownItem>
      {piece.state !== "draft" && (
        <DropdownItem
          help="Where it stands, with its evidence"
          onClick={() => actions.setForm({ kind: "breaker" })}
        >
          Circuit Breaker
        </DropdownItem>
      )}
      <DropdownItem help="As a piece file" onClick={() => actions.setForm({ kind: "export" })}>
        Export
      </DropdownItem>
      {piece.state !== "draft" && !piece.at_rest && (
        <DropdownItem
          help="Kills all that is at work, at once"
          onClick={() => actions.onPiece("force-quit")}
        >
          Force Quit
        </DropdownItem>
      )}
      {piece.actions
        .filter((action) => MENU_ONLY_ACTIONS.includes(action))
        .map((action) => (
          <DropdownItem
            key={action}
            help={PIECE_ACTION_HELP[action]}
            onClick={() => actions.onPiece(action)}
          >
            {PIECE_ACTION_LABELS[action]}
          </DropdownItem>
        ))}
      {piece.at_rest && (
        <DropdownItem
          help="Forgets it, and keeps its branches"
          onClick={() => actions.deletePiece(leave)}
        >
          Delete
        </DropdownItem>
      )}
      {piece.at_rest && piece.started_at !== null && (
        <DropdownItem
          help="With its branches and snapshots"
          onClick={() => actions.purgePiece(leave)}
        >
          Purge
        </DropdownItem>
      )}
    </IconDropdown>
  );
}
