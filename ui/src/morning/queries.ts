import { queryOptions } from "@tanstack/react-query";
import { OVERVIEW_KEY, queryClient } from "../engine/queries";
import { call, type NeedsYou, type ReportAccess, type WhileAway } from "../shell";

export const needsQuery = queryOptions({
  queryKey: [...OVERVIEW_KEY, "needs"],
  queryFn: () => call("GetNeedsYou", {}),
});

export const awayQuery = queryOptions({
  queryKey: [...OVERVIEW_KEY, "away"],
  queryFn: () => call("GetWhileAway", { reading: "peek" }),
  // This is just long enough to keep data that is fetched ahead of its screen.
  gcTime: 1000,
});

export async function readAway(reading: ReportAccess) {
  await call("GetWhileAway", { reading });
  await queryClient.invalidateQueries(awayQuery);
}

/** Whether the window should open on Needs You. */
export const isNews = (needs: NeedsYou, away: WhileAway) => needs.count > 0 || away.unseen;

export async function hasNews(): Promise<boolean> {
  const asked = Promise.all([call("GetNeedsYou", {}), call("GetWhileAway", { reading: "peek" })]);
  return asked.then(
    ([needs, away]) => isNews(needs, away),
    () => false,
  );
}
