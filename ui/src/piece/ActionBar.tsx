import { useQuery } from "@tanstack/react-query";
import { Button } from "../components/Button";
import { Stepper } from "../components/Stepper";
import { settingsQuery } from "../engine/queries";
import { dotted } from "../text/format";
import { isSettled, tally } from "../text/tasks";
import { useShown } from "./context";
import { PieceActionButton } from "./PieceActionButton";
import { ActionRefusal } from "./PieceBanners";

export function ActionBar() {
  const { piece, edit } = useShown();
  // Reset is in the piece's menu, away from the buttons that are pressed every day.
  const shown = piece.actions.filter((action) => action !== "reset");
  const summary = tally(piece.tasks).map(({ state, total }) => `${total} ${state}`);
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
            <PieceActionButton key={action} action={action} />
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
        onCommit={(value) => actions.setLive("parallel", value)}
      />
    </div>
  );
}
