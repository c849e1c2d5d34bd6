import { useQuery } from "@tanstack/react-query";
import { Button } from "../components/Button";
import { Stepper } from "../components/Stepper";
import { settingsQuery } from "../engine/queries";
import type { PieceAction } from "../shell";
import { joinFacts } from "../text/format";
import { countByState, isFinished } from "../text/tasks";
import { usePieceContext } from "./context";
import { PieceActionButton } from "./PieceActionButton";
import { ActionRefusal } from "./PieceBanners";
import { MENU_ONLY_ACTIONS } from "./PieceMenu";

/** `without` names the actions to leave out, because the current tab offers them itself. */
export function ActionBar({ without }: { without: PieceAction[] }) {
  const { piece, edit, actions } = usePieceContext();
  const stepIsReview = piece.checkpoint?.leads_to_review;
  const elsewhere = [...MENU_ONLY_ACTIONS, ...without, stepIsReview && "advance"];
  const shown = piece.actions.filter((action) => !elsewhere.includes(action));
  const summary = countByState(piece.tasks).map(({ state, total }) => `${total} ${state}`);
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
          <span className="dim tally" title={joinFacts(...summary)}>
            {summary.map((part, index) => (
              <span key={part}>{index > 0 ? ` · ${part}` : part}</span>
            ))}
          </span>
        )}
        {!isFinished(piece) && piece.phases.length > 1 && <AutoResume />}
        {!isFinished(piece) && <Parallel />}
        <div className="row">
          {piece.state === "draft" && <Button onClick={edit}>Edit Draft</Button>}
          {piece.state === "draft" && (
            <Button onClick={() => actions.setForm({ kind: "start-later" })}>Start Later…</Button>
          )}
          {shown.toReversed().map((action) => (
            <PieceActionButton key={action} action={action} />
          ))}
        </div>
      </footer>
    </>
  );
}

function Parallel() {
  const { piece, actions } = usePieceContext();
  const settings = useQuery(settingsQuery(piece.id)).data?.settings;
  const setting = settings?.find(({ key }) => key === "parallel");
  if (setting?.control.type !== "whole") return null;
  return (
    <div className="row live-setting">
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

function AutoResume() {
  const { piece, actions } = usePieceContext();
  const settings = useQuery(settingsQuery(piece.id)).data?.settings;
  const setting = settings?.find(({ key }) => key === "auto_resume");
  if (!setting) return null;
  return (
    <label className="row whole dim live-setting" title={setting.help}>
      <input
        type="checkbox"
        checked={piece.auto_resume}
        onChange={(event) => actions.setLive(setting.key, event.target.checked)}
      />
      <span>{setting.label}</span>
    </label>
  );
}
