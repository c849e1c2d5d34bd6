import { useQuery } from "@tanstack/react-query";
import { Button } from "../components/Button";
import { Stepper } from "../components/Stepper";
import { settingsQuery } from "../engine/queries";
import type { PieceAction } from "../shell";
import { PIECE_ACTION_HELP, PIECE_ACTION_LABELS } from "../text/actions";
import { dotted } from "../text/format";
import { inState, isSettled, tally } from "../text/tasks";
import { useShown } from "./context";
import { ActionRefusal } from "./PieceBanners";

/** Only these take the accent: the window never urges holding work back or giving it up. */
const MOVES_WORK_ON: PieceAction[] = ["start", "retry-all-failed", "resume"];

function labelOf(action: PieceAction, failed: number): string {
  const label = PIECE_ACTION_LABELS[action];
  if (action === "retry-all-failed") return `${label} (${failed})`;
  if (action === "advance") return failed > 0 ? `${label} (${failed} failed) →` : `${label} →`;
  return label;
}

export function ActionBar() {
  const { piece, actions, edit } = useShown();
  const failed = inState(piece.tasks, "failed").length;
  // Reset is in the piece's menu, away from the buttons that are pressed every day.
  const shown = piece.actions.filter((action) => action !== "reset");
  const summary = tally(piece.tasks).map(({ state, total }) => `${total} ${state}`);
  const urged = piece.actions.slice(0, 1).find((action) => MOVES_WORK_ON.includes(action));
  return (
    <>
      <ActionRefusal />
      <footer className="row action-bar">
        {piece.state === "draft" ? (
          <span className="dim grow">
            {piece.billing ? "Who pays: " : "Not started"}
            <span className="plain">{piece.billing}</span>
          </span>
        ) : (
          <span className="dim tally" title={dotted(...summary)}>
            {summary.map((part, index) => (
              <span key={part}>{index > 0 ? ` · ${part}` : part}</span>
            ))}
          </span>
        )}
        {!isSettled(piece) && <Parallel />}
        <div className="row">
          {piece.state === "draft" && <Button onClick={edit}>Edit Draft</Button>}
          {shown.toReversed().map((action) => (
            <Button
              key={action}
              look={action === urged ? "lead" : "plain"}
              title={PIECE_ACTION_HELP[action]}
              disabled={actions.busy}
              onClick={() => actions.onPiece(action)}
            >
              {labelOf(action, failed)}
            </Button>
          ))}
        </div>
      </footer>
    </>
  );
}

function Parallel() {
  const { piece, actions } = useShown();
  const settings = useQuery(settingsQuery(piece.id)).data?.settings;
  const setting = settings?.find(({ key }) => key === "parallel");
  if (setting?.control.type !== "whole") return null;
  return (
    <div className="row parallel">
      <label className="dim whole" htmlFor="live-parallel">
        {setting.label}
      </label>
      <Stepper
        id="live-parallel"
        label={setting.label}
        value={piece.parallel}
        min={setting.control.min}
        max={setting.control.max}
        onCommit={actions.setParallel}
      />
    </div>
  );
}
