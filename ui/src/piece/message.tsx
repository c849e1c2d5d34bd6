// What the composer, the answer box and the dialogs share of a message to an agent.

import { useRetainedState } from "../components/useRetainedState";
import type { PieceView, TaskView } from "../shell";

export const useMessage = (piece: PieceView, task: TaskView) =>
  useRetainedState(`message/${piece.id}/${task.id}`, () => "");

export function RebaseFirst({ on, set }: { on: boolean; set: (on: boolean) => void }) {
  return (
    <label className="row whole" title="Brings in what has landed since. Its own edits are kept.">
      <input type="checkbox" checked={on} onChange={(event) => set(event.target.checked)} />
      <span>Rebase first</span>
    </label>
  );
}
