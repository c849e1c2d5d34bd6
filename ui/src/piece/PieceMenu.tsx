import { DropdownItem, IconDropdown } from "../components/Dropdown";
import { useShown } from "./context";

/** What is done to a piece too seldom for its action bar. */
export function PieceMenu() {
  const { piece, actions, configure, leave } = useShown();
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
      {piece.state !== "draft" && !piece.at_rest && (
        <DropdownItem
          help="Kills all that is at work, at once"
          onClick={() => actions.onPiece("force-quit")}
        >
          Force Quit
        </DropdownItem>
      )}
      {piece.actions.includes("reset") && (
        <DropdownItem help="Returns it to a draft" onClick={() => actions.onPiece("reset")}>
          Reset
        </DropdownItem>
      )}
      {piece.at_rest && (
        <DropdownItem
          help="Forgets it, and keeps its branches"
          onClick={() => actions.deletePiece(leave)}
        >
          Delete
        </DropdownItem>
      )}
    </IconDropdown>
  );
}
