import { createContext, use } from "react";
import type { AgentPlace } from "../app/place";
import type { PieceView } from "../shell";
import type { Actions } from "./useActions";

/** The piece on show, and what any part of its screen can do. */
export type Shown = {
  piece: PieceView;
  actions: Actions;
  selected: string | null;
  select: (task: string | null) => void;
  openAgent: (place: AgentPlace | undefined) => void;
  /** Opens Flow Configuration at the section that holds this setting. */
  configure: (key: string) => void;
  edit: () => void;
  /** Goes elsewhere, once the piece has been deleted. */
  leave: () => void;
};

export const ShownContext = createContext<Shown | null>(null);

export function useShown(): Shown {
  const shown = use(ShownContext);
  if (!shown) throw new Error("No piece is on show.");
  return shown;
}
