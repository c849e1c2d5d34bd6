import { followEngine, refreshEverything } from "../engine/feed";
import { overviewQuery, pieceQuery, queryClient } from "../engine/queries";
import { awayQuery, isNews, needsQuery } from "../morning/queries";
import { call } from "../shell";
import { type Route, startingRoute } from "./route";
import { PieceScreen } from "./screens";

const TIMEOUT_MS = 400;
const READ_AGAIN_MS = 200;

/**
 * Reads what the first screen shows, so that it is drawn once and whole. Gives null if the engine
 * is not there yet, or is slow: the window then opens without, and catches up.
 */
export function readFirstScreen(): Promise<Route | null> {
  const tooLate = new Promise<null>((resolve) => setTimeout(resolve, TIMEOUT_MS, null));
  // Text that is laid out before its font has come is laid out twice.
  const ready = Promise.all([read(), document.fonts.load('1em "Inter Variable"')]);
  return Promise.race([
    ready.then(
      ([route]) => route,
      () => null,
    ),
    tooLate,
  ]);
}

async function read(): Promise<Route | null> {
  const [{ state }, { route, overview, needs, away, pieces }] = await Promise.all([
    followEngine(),
    readAhead(),
  ]);
  if (state !== "connected") return null;
  await Promise.all([
    queryClient.prefetchQuery({ ...overviewQuery, initialData: overview }),
    queryClient.prefetchQuery({ ...needsQuery, initialData: needs }),
    queryClient.prefetchQuery({ ...awayQuery, initialData: away }),
    ...pieces.map((piece) =>
      queryClient.prefetchQuery({ ...pieceQuery(piece.id), initialData: piece }),
    ),
  ]);
  // They were read before the feed was heard, and may have missed a change.
  setTimeout(refreshEverything, READ_AGAIN_MS);
  return route;
}

/** It goes past the cache, where the feed's start would cancel it. */
async function readAhead() {
  const [overview, needs, away] = await Promise.all([
    call("GetOverview"),
    call("GetNeedsYou", {}),
    call("GetWhileAway", { reading: "peek" }),
  ]);
  const route = startingRoute(overview, isNews(needs, away));
  const ids = route.view === "piece" ? [route.piece] : needs.pieces.map(({ piece }) => piece.id);
  const [pieces] = await Promise.all([
    Promise.all(ids.map((piece) => call("GetPiece", { piece }))),
    route.view === "piece" && PieceScreen.preload(),
  ]);
  return { route, overview, needs, away, pieces };
}
