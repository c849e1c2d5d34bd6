import type { Overview, PieceId, ProjectId } from "../shell";

/** With no `attempt`, Agent View follows the latest one. */
export type AgentRoute = { task: string; attempt?: number };

export const TABS = ["graph", "tasks", "timeline", "events", "review"] as const;
export type Tab = (typeof TABS)[number];

export type Route =
  | { view: "welcome" }
  /** `card` is the key of the need that a notice has linked to. */
  | { view: "needs-you"; card?: string }
  | { view: "health" }
  | { view: "transcripts"; file?: string }
  | { view: "settings"; project?: ProjectId }
  | { view: "editor"; project: ProjectId; draft?: PieceId }
  | { view: "piece"; piece: PieceId; agent?: AgentRoute; tab?: Tab; task?: string };

export type Navigate = (route: Route) => void;

const LAST_PIECE = "last-piece";

export function rememberRoute(route: Route) {
  if (route.view === "piece") localStorage.setItem(LAST_PIECE, String(route.piece));
}

export const piecesOf = ({ projects }: Overview) => projects.flatMap((project) => project.pieces);

/**
 * Where the window opens: on Needs You if there is news, or else on the piece that was open last,
 * the newest piece, or the editor for a new one.
 */
export function startingRoute(overview: Overview, hasNews: boolean): Route {
  if (hasNews) return { view: "needs-you" };
  const ids = piecesOf(overview).map((piece) => piece.id);
  const last = ids.find((id) => String(id) === localStorage.getItem(LAST_PIECE));
  if (ids.length > 0) return { view: "piece", piece: last ?? Math.max(...ids) };
  return newPieceRoute(overview, null);
}

/**
 * The editor for a new piece, in the current project, or else the newest piece's project, or else
 * the first.
 */
export function newPieceRoute(overview: Overview, from: Route | null): Route {
  const newest = Math.max(...piecesOf(overview).map(({ id }) => id));
  const piece = from?.view === "piece" ? from.piece : newest;
  const project =
    overview.projects.find(({ id }) => from && "project" in from && id === from.project) ??
    overview.projects.find(({ pieces }) => pieces.some(({ id }) => id === piece)) ??
    overview.projects[0];
  return project ? { view: "editor", project: project.id } : { view: "welcome" };
}

/** The next piece in the sidebar, or with -1 the one before. */
export function neighbour(overview: Overview, from: Route | null, step: 1 | -1): Route | null {
  const pieces = piecesOf(overview);
  const at = pieces.findIndex(({ id }) => from?.view === "piece" && id === from.piece);
  const next = pieces.at(at < 0 ? Math.min(step, 0) : (at + step) % pieces.length);
  return next ? { view: "piece", piece: next.id } : null;
}
