import { queryOptions } from "@tanstack/react-query";
import { OVERVIEW_KEY, queryClient } from "../engine/queries";
import { type Reading, shell } from "../shell";

export const needsQuery = queryOptions({
  queryKey: [...OVERVIEW_KEY, "needs"],
  queryFn: () => shell.getNeedsYou({}),
});

export const awayQuery = queryOptions({
  queryKey: [...OVERVIEW_KEY, "away"],
  queryFn: () => shell.getWhileAway({ reading: "peek" }),
  gcTime: 0,
});

export async function readAway(reading: Reading) {
  await shell.getWhileAway({ reading });
  await queryClient.invalidateQueries(awayQuery);
}

/** Whether the window should open on Needs You. */
export async function hasNews(): Promise<boolean> {
  const asked = Promise.all([shell.getNeedsYou({}), shell.getWhileAway({ reading: "peek" })]);
  return asked.then(
    ([needs, away]) => needs.count > 0 || away.unseen,
    () => false,
  );
}
