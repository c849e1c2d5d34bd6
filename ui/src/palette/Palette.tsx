import { useQueries } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Navigate, piecesOf, type Route } from "../app/route";
import { RefusalBanner } from "../components/Banner";
import { FormDialog } from "../components/FormDialog";
import { pieceQuery } from "../engine/queries";
import { usePieceContext } from "../piece/context";
import { PieceScope } from "../piece/PieceScope";
import type { MenuCommand, Overview } from "../shell";
import {
  actionEntries,
  commandEntries,
  type PaletteEntry,
  pieceEntries,
  projectEntries,
  taskEntries,
} from "./entries";
import { Picker } from "./Picker";

type Props = {
  open: boolean;
  onClose: () => void;
  overview: Overview;
  route: Route | null;
  navigate: Navigate;
  run: (command: MenuCommand) => void;
};

/**
 * The command palette. It stays mounted while closed, since an action that it began may still need
 * a confirmation, or be refused.
 */
export function Palette({ open, onClose, overview, route, navigate, run }: Props) {
  const here = route?.view === "piece" ? route : null;
  const searched = piecesOf(overview).filter(
    ({ id, state }) => id === here?.piece || (open && state !== "done"),
  );
  const readings = useQueries({ queries: searched.map(({ id }) => pieceQuery(id)) });
  const pieces = readings.flatMap(({ data }) => data ?? []);
  const piece = pieces.find(({ id }) => id === here?.piece);
  const picker = (actions: PaletteEntry[]) => (
    <Picker
      entries={[...actions, ...commandEntries(run), ...pieceEntries(overview, navigate)]}
      searchOnly={[
        ...projectEntries(overview, navigate),
        ...pieces.flatMap((it) => taskEntries(it, navigate)),
      ]}
      onClose={onClose}
    />
  );
  if (!piece) return open && picker([]);
  return (
    <PieceScope key={piece.id} piece={piece} navigate={navigate}>
      <OnPiece
        task={here?.agent?.task ?? here?.task}
        navigate={navigate}
        picker={open ? picker : null}
      />
    </PieceScope>
  );
}

type OnPieceProps = {
  task?: string;
  navigate: Navigate;
  picker: null | ((actions: PaletteEntry[]) => ReactNode);
};

function OnPiece({ task, navigate, picker }: OnPieceProps) {
  const context = usePieceContext();
  const { refusal, dismissRefusal } = context.actions;
  if (refusal) {
    return (
      <FormDialog title="That Was Not Done" onClose={dismissRefusal}>
        <RefusalBanner error={refusal} />
      </FormDialog>
    );
  }
  const selected = context.piece.tasks.find(({ id }) => id === task);
  return picker?.(actionEntries(context, selected, navigate));
}
