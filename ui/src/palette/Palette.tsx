import { useQueries } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Go, type Place, piecesOf } from "../app/place";
import { RefusalBanner } from "../components/Banner";
import { FormDialog } from "../components/FormDialog";
import { pieceQuery } from "../engine/queries";
import { useShown } from "../piece/context";
import { PieceScope } from "../piece/PieceScope";
import type { MenuCommand, Overview } from "../shell";
import {
  actionEntries,
  commandEntries,
  type Entry,
  pieceEntries,
  projectEntries,
  taskEntries,
} from "./entries";
import { Picker } from "./Picker";

type Props = {
  open: boolean;
  onClose: () => void;
  overview: Overview;
  place: Place | null;
  go: Go;
  run: (command: MenuCommand) => void;
};

/** It stays while it is closed, since an action that it began may still ask, or be refused. */
export function Palette({ open, onClose, overview, place, go, run }: Props) {
  const here = place?.view === "piece" ? place : null;
  const searched = piecesOf(overview).filter(
    ({ id, state }) => id === here?.piece || (open && state !== "done"),
  );
  const readings = useQueries({ queries: searched.map(({ id }) => pieceQuery(id)) });
  const pieces = readings.flatMap(({ data }) => data ?? []);
  const piece = pieces.find(({ id }) => id === here?.piece);
  const picker = (actions: Entry[]) => (
    <Picker
      entries={[...actions, ...commandEntries(run), ...pieceEntries(overview, go)]}
      sought={[...projectEntries(overview, go), ...pieces.flatMap((it) => taskEntries(it, go))]}
      onClose={onClose}
    />
  );
  if (!piece) return open && picker([]);
  return (
    <PieceScope key={piece.id} piece={piece} go={go}>
      <OnPiece task={here?.agent?.task ?? here?.task} go={go} picker={open ? picker : null} />
    </PieceScope>
  );
}

type OnPieceProps = { task?: string; go: Go; picker: null | ((actions: Entry[]) => ReactNode) };

function OnPiece({ task, go, picker }: OnPieceProps) {
  const shown = useShown();
  const { refusal, dismissRefusal } = shown.actions;
  if (refusal) {
    return (
      <FormDialog title="That Was Not Done" onClose={dismissRefusal}>
        <RefusalBanner error={refusal} />
      </FormDialog>
    );
  }
  const selected = shown.piece.tasks.find(({ id }) => id === task);
  return picker?.(actionEntries(shown, selected, go));
}
