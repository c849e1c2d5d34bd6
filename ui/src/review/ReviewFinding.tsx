import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Paragraph, RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { StateIcon } from "../components/State";
import { refreshPiece } from "../engine/feed";
import { usePieceContext } from "../piece/context";
import { type Comment, call } from "../shell";
import { isSameComment } from "./useLocated";

export function useFollowUp() {
  const { piece } = usePieceContext();
  return useMutation({
    mutationFn: (comment: Comment) =>
      call("AddFollowUp", { piece: piece.id, comment }).finally(() => refreshPiece(piece.id)),
  });
}

type Props = { finding: Comment; location?: ReactNode };

export function ReviewFinding({ finding, location }: Props) {
  const { piece } = usePieceContext();
  const add = useFollowUp();
  const task = piece.tasks.find((it) => isSameComment(it.comment, finding));
  return (
    <>
      <div className="row top">
        <div className="grow">
          {location}
          <Paragraph text={finding.text} />
        </div>
        {task ? (
          <small className="row whole dim">
            <StateIcon state={task.state} />
            {`Follow-up: task ${task.position}`}
          </small>
        ) : (
          <Button disabled={add.isPending} onClick={() => add.mutate(finding)}>
            Follow Up
          </Button>
        )}
      </div>
      <RefusalBanner error={add.error} />
    </>
  );
}
