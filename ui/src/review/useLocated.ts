import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { usePieceContext } from "../piece/context";
import { type Comment, call } from "../shell";

export const isSameComment = (one: Comment | null, other: Comment) =>
  one?.text.trim() === other.text.trim() &&
  one.path === other.path &&
  (one.path === null || one.line === other.line);

/**
 * Pairs each comment with its line in one version of its file, or at the tip. A line that has changed
 * since is null.
 */
export function useLocated(comments: Comment[], version: string | null) {
  const { piece } = usePieceContext();
  const request = { piece: piece.id, comments, version };
  const { data } = useQuery({
    queryKey: ["located", request, version ?? piece.tasks.map((task) => task.commit)],
    queryFn: async () => {
      const lines = comments.length > 0 ? await call("LocateComments", request) : [];
      return comments.map((comment, index) => ({ comment, line: lines[index] ?? null }));
    },
    placeholderData: keepPreviousData,
  });
  return data;
}
