import { type ReactNode, useState } from "react";
import type { Go } from "../app/place";
import { onDemand } from "../components/onDemand";
import type { PieceView } from "../shell";
import { type Shown, ShownContext } from "./context";
import { useActions } from "./useActions";
import "./piece.css";

const ActionDialogs = onDemand(
  async () => (await import("../dialogs/ActionDialogs")).ActionDialogs,
  null,
);
const FlowSheet = onDemand(async () => (await import("../flow/FlowSheet")).FlowSheet, null);

type Props = {
  piece: PieceView;
  go: Go;
  /** Without one, to select a task is to go to it on the piece's screen. */
  selection?: Pick<Shown, "selected" | "select">;
  /** Awaited after each action, to read again whatever else it may have changed. */
  afterwards?: () => Promise<unknown>;
  children: ReactNode;
};

/** Within it, a piece's buttons and dialogs work on any screen. `ActionRefusal` shows a refusal. */
export function PieceScope({ piece, go, selection, afterwards, children }: Props) {
  const [configuring, setConfiguring] = useState<string | null>(null);
  const actions = useActions(piece, afterwards);
  const here = { view: "piece", piece: piece.id } as const;
  const shown: Shown = {
    piece,
    actions,
    selected: null,
    select: (task) => go({ ...here, task: task ?? undefined }),
    ...selection,
    openAgent: (agent) => go({ ...here, agent }),
    configure: setConfiguring,
    edit: () => go({ view: "editor", project: piece.project, draft: piece.id }),
    leave: () => go({ view: "editor", project: piece.project }),
  };
  return (
    <ShownContext value={shown}>
      {children}

      {configuring && <FlowSheet openAt={configuring} onClose={() => setConfiguring(null)} />}

      <ActionDialogs piece={piece} actions={actions} go={go} />
    </ShownContext>
  );
}
