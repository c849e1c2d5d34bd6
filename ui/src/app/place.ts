import type { Overview, PieceId, ProjectId } from "../shell";

/** With no `attempt`, Agent View keeps to the latest one. */
export type AgentPlace = { task: string; attempt?: number };

export type Tab = "graph" | "tasks" | "timeline" | "events" | "review";

export type Place =
  | { view: "welcome" }
  | { view: "health" }
  | { view: "transcripts"; file?: string }
  | { view: "settings"; project?: ProjectId }
  | { view: "editor"; project: ProjectId; draft?: PieceId }
  | { view: "piece"; piece: PieceId; agent?: AgentPlace; tab?: Tab; task?: string };

export type Go = (place: Place) => void;

const LAST_PIECE = "last-piece";

export function remember(place: Place) {
  if (place.view === "piece") localStorage.setItem(LAST_PIECE, String(place.piece));
}

/** The piece that was open last; failing that, the newest, or the way to make one. */
export function startingPlace({ projects }: Overview): Place {
  const ids = projects.flatMap((project) => project.pieces.map((piece) => piece.id));
  const last = ids.find((id) => String(id) === localStorage.getItem(LAST_PIECE));
  if (ids.length > 0) return { view: "piece", piece: last ?? Math.max(...ids) };
  return projects[0] ? { view: "editor", project: projects[0].id } : { view: "welcome" };
}
