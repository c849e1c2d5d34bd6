import { useQuery } from "@tanstack/react-query";
import type { Navigate } from "../app/route";
import { RefusalBanner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Command } from "../components/Command";
import { LevelIcon } from "../components/State";
import { ActionDialogs } from "../dialogs/ActionDialogs";
import { diskQuery, pieceQuery, queryClient } from "../engine/queries";
import { useActions } from "../piece/useActions";
import { ACTION_LABELS, type Finding, type PieceId, type PieceView, type Remedy } from "../shell";
import { pieceActionLabel } from "../text/actions";
import { recheck } from "./useHealth";

export type Remedies = {
  connected: boolean;
  fixing: boolean;
  fix: () => void;
  clean: (finding: Finding) => void;
};

export const keyOf = ({ code, piece_id, task, text, fixed }: Finding) =>
  JSON.stringify([code, piece_id, task, text, fixed]);

type Props = { finding: Finding; remedies: Remedies; navigate: Navigate };

export function FindingRow({ finding, remedies, navigate }: Props) {
  const { level, piece_id, piece, task, text, command, fixed } = finding;
  const subject = [piece, task].filter(Boolean).join(" / ");
  return (
    <li className="finding">
      <LevelIcon level={fixed ? "success" : level} />
      <p className="prose">
        {piece_id !== null && (
          <Button
            variant="link"
            className="subject"
            disabled={!remedies.connected}
            onClick={() => navigate({ view: "piece", piece: piece_id })}
          >
            <span className="clip">{subject}</span>
          </Button>
        )}
        <TextWithCode text={text} />
        {fixed && <span className="ok"> (auto-fixed)</span>}
      </p>
      {!fixed && (
        <>
          <Command text={command} />
          <RemedyButton finding={finding} remedies={remedies} />
        </>
      )}
    </li>
  );
}

function RemedyButton({ finding, remedies }: Omit<Props, "navigate">) {
  const { remedy, piece_id, task } = finding;
  if (remedy?.type === "fix") {
    return (
      <Button disabled={remedies.fixing} onClick={remedies.fix}>
        {remedies.fixing ? "Fixing…" : "Fix"}
      </Button>
    );
  }
  if (!remedy || !remedies.connected) return null;
  if (remedy.type === "clean") {
    return <Button onClick={() => remedies.clean(finding)}>Choose Worktrees</Button>;
  }
  return piece_id !== null && <OnPiece id={piece_id} task={task} remedy={remedy} />;
}

type Target = { task: string | null; remedy: Extract<Remedy, { action: unknown }> };

function OnPiece({ id, ...target }: Target & { id: PieceId }) {
  const piece = useQuery(pieceQuery(id)).data;
  return piece && <Act piece={piece} {...target} />;
}

/**
 * The remedy's button. It asks for the same confirmation as that button on the piece's own screen.
 */
function Act({ piece, task: id, remedy }: Target & { piece: PieceView }) {
  const actions = useActions(piece, () => {
    void queryClient.invalidateQueries(diskQuery);
    return recheck();
  });
  const task = piece.tasks.find((one) => one.id === id);
  const press = () =>
    remedy.type === "piece"
      ? actions.onPiece(remedy.action)
      : task && actions.press(task, remedy.action);
  return (
    <>
      <Button disabled={actions.busy} onClick={press}>
        {remedy.type === "piece"
          ? pieceActionLabel(piece, remedy.action)
          : ACTION_LABELS[remedy.action]}
      </Button>
      <RefusalBanner error={actions.refusal} />
      <ActionDialogs piece={piece} actions={actions} />
    </>
  );
}
