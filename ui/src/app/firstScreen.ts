import { followEngine, refreshEverything } from "../engine/feed";
import { overviewQuery, pieceQuery, queryClient } from "../engine/queries";
import { awayQuery, isNews, needsQuery } from "../morning/queries";
import { call } from "../shell";
import { type Route, startingRoute } from "./route";
import { PieceScreen } from "./screens";

const TIMEOUT_MS = 400;
const READ_AGAIN_MS = 200;

/**
 * Loads the first screen's data, so that the screen is drawn once and complete. Returns null if the
 * engine is not up yet, or is slow. The window then opens without the data, and catches up.
 */
export function readFirstScreen(): Promise<Route | null> {
  const tooLate = new Promise<null>((resolve) => setTimeout(resolve, TIMEOUT_MS, null));
  // The font is awaited too, since text that is laid out before its font has loaded is laid out
  // twice.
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
  // The data was read before the subscription began, so it may have missed a change.
  setTimeout(refreshEverything, READ_AGAIN_MS);
  return route;
}

/**
 * Reads the data directly, since the start of the subscription would cancel a query in the cache.
 */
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
