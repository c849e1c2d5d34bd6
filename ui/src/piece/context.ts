import { createContext, use } from "react";
import type { AgentRoute } from "../app/route";
import type { PieceView } from "../shell";
import type { Actions } from "./useActions";

/** The current piece, and the operations that any part of its screen can use. */
export type PieceContextValue = {
  piece: PieceView;
  actions: Actions;
  selected: string | null;
  select: (task: string | null) => void;
  openAgent: (route: AgentRoute | undefined) => void;
  /** Opens Flow Configuration at the section that holds this setting. */
  configure: (key: string) => void;
  edit: () => void;
  /** Navigates away, once the piece has been deleted. */
  leave: () => void;
};

export const PieceContext = createContext<PieceContextValue | null>(null);

export function usePieceContext(): PieceContextValue {
  const shown = use(PieceContext);
  if (!shown) throw new Error("No piece is on show.");
  return shown;
}
