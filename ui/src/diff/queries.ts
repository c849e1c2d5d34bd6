import { queryOptions } from "@tanstack/react-query";
import { call, type DiffFile, type DiffScope, type GetReview, type PieceId } from "../shell";

/**
 * Reading a diff is slow, so it is keyed by `version`, which changes whenever the piece's record
 * suggests a new diff. It is also refetched on mount, since the user may have moved a branch with
 * git.
 */
export const reviewQuery = (
  piece: PieceId,
  scope: DiffScope,
  version: unknown,
  target: Pick<GetReview, "into" | "remote"> = {},
) =>
  queryOptions({
    queryKey: ["review", piece, scope, version, target],
    queryFn: () => call("GetReview", { piece, scope, ...target }),
    staleTime: 0,
    gcTime: 10_000,
  });

export function patchQuery(piece: PieceId, file: DiffFile, whole: boolean) {
  const request = { piece, old: file.old?.object ?? null, new: file.new?.object ?? null, whole };
  return queryOptions({
    queryKey: ["patch", request],
    queryFn: () => call("GetPatch", request),
    gcTime: 30_000,
  });
}
