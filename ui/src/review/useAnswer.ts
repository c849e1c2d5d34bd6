import { useMutation } from "@tanstack/react-query";
import { refreshPiece } from "../engine/feed";
import { call, type PieceId, type Response } from "../shell";

/** Adds the task that answers something on a piece's pull request. */
export const useAnswer = (piece: PieceId) =>
  useMutation({
    mutationFn: (response: Response) =>
      call("AnswerPullRequest", { piece, response }).finally(() => refreshPiece(piece)),
  });
