import { useQuery } from "@tanstack/react-query";
import { Button } from "../components/Button";
import { Stepper } from "../components/Stepper";
import { settingsQuery } from "../engine/queries";
import type { PieceAction } from "../shell";
import { dotted } from "../text/format";
import { inState, isSettled, tally } from "../text/tasks";
import { useShown } from "./context";
import { ActionRefusal } from "./PieceBanners";

/** Only these take the accent: the window never urges holding work back or giving it up. */
const MOVES_WORK_ON: PieceAction[] = ["start", "retry-all-failed", "resume"];

const labelsFor = (failed: number): Partial<Record<PieceAction, string>> => ({
  start: "Start",
  "retry-all-failed": `Retry All Failed (${failed})`,
  advance: failed > 0 ? `Continue to Review (${failed} failed) →` : "Continue to Review →",
  pause: "Pause",
  resume: "Resume",
  stop: "Stop",
});

export function ActionBar() {
  const { piece, actions, edit } = useShown();
  const labels = labelsFor(inState(piece.tasks, "failed").length);
  const shown = piece.actions.filter((action) => action in labels);
  const summary = tally(piece.tasks).map(({ state, total }) => `${total} ${state}`);
  const urged = piece.actions.slice(0, 1).find((action) => MOVES_WORK_ON.includes(action));
  return (
    <>
      <ActionRefusal />
      <footer className="row action-bar">
        <span className="dim tally" title={dotted(...summary)}>
          {(piece.state === "draft" ? ["Not started"] : summary).map((part, index) => (
            <span key={part}>{index > 0 ? ` · ${part}` : part}</span>
          ))}
        </span>
        {!isSettled(piece) && <Parallel />}
        <div className="row">
          {piece.state === "draft" && <Button onClick={edit}>Edit Draft</Button>}
          {shown.toReversed().map((action) => (
            <Button
              key={action}
              look={action === urged ? "lead" : "plain"}
              disabled={actions.busy}
              onClick={() => actions.onPiece(action)}
            >
              {labels[action]}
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
