import { type ReactNode, useState } from "react";
import type { Navigate } from "../app/route";
import { lazyComponent } from "../components/lazyComponent";
import type { PieceView } from "../shell";
import { PieceContext, type PieceContextValue } from "./context";
import { useActions } from "./useActions";
import "./piece.css";

const ActionDialogs = lazyComponent(
  async () => (await import("../dialogs/ActionDialogs")).ActionDialogs,
  null,
);
const FlowSheet = lazyComponent(async () => (await import("../flow/FlowSheet")).FlowSheet, null);

type Props = {
  piece: PieceView;
  navigate: Navigate;
  /** Without this, selecting a task navigates to it on the piece's screen. */
  selection?: Pick<PieceContextValue, "selected" | "select">;
  /** Awaited after each action, to refetch anything else that it may have changed. */
  afterwards?: () => Promise<unknown>;
  children: ReactNode;
};

/**
 * Provides the context that a piece's buttons and dialogs need, on any screen. Put an
 * `ActionRefusal` inside to show refusals.
 */
export function PieceScope({ piece, navigate, selection, afterwards, children }: Props) {
  const [configuring, setConfiguring] = useState<string | null>(null);
  const actions = useActions(piece, afterwards);
  const here = { view: "piece", piece: piece.id } as const;
  const context: PieceContextValue = {
    piece,
    actions,
    selected: null,
    select: (task) => navigate({ ...here, task: task ?? undefined }),
    ...selection,
    openAgent: (agent) => navigate({ ...here, agent }),
    configure: setConfiguring,
    edit: () => navigate({ view: "editor", project: piece.project, draft: piece.id }),
    leave: () => navigate({ view: "editor", project: piece.project }),
  };
  return (
    <PieceContext value={context}>
      {children}

      {configuring && <FlowSheet openAt={configuring} onClose={() => setConfiguring(null)} />}

      <ActionDialogs piece={piece} actions={actions} navigate={navigate} />
    </PieceContext>
  );
}
