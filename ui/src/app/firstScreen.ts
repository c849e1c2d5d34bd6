import { followEngine } from "../engine/feed";
import { overviewQuery, pieceQuery, queryClient } from "../engine/queries";
import { awayQuery, isNews, needsQuery } from "../morning/queries";
import type { PieceId } from "../shell";
import { type Place, startingPlace } from "./place";
import { PieceScreen } from "./screens";

const PATIENCE_MS = 400;

const readPiece = (id: PieceId) => queryClient.prefetchQuery(pieceQuery(id));

/**
 * Reads what the first screen shows, so that it is drawn once and whole. Gives null if the engine
 * is not there yet, or is slow: the window then opens without, and catches up.
 */
export function readFirstScreen(): Promise<Place | null> {
  const tooLate = new Promise<null>((resolve) => setTimeout(resolve, PATIENCE_MS, null));
  // Text that is laid out before its font has come is laid out twice.
  const ready = Promise.all([read(), document.fonts.load('1em "Inter Variable"')]);
  return Promise.race([
    ready.then(
      ([place]) => place,
      () => null,
    ),
    tooLate,
  ]);
}

async function read(): Promise<Place | null> {
  if ((await followEngine()).state !== "connected") return null;
  const [overview, needs, away] = await Promise.all([
    queryClient.fetchQuery(overviewQuery),
    queryClient.fetchQuery(needsQuery),
    queryClient.fetchQuery(awayQuery),
  ]);
  const place = startingPlace(overview, isNews(needs, away));
  if (place.view === "piece") await Promise.all([readPiece(place.piece), PieceScreen.preload()]);
  else await Promise.all(needs.pieces.map(({ piece }) => readPiece(piece.id)));
  return place;
}
