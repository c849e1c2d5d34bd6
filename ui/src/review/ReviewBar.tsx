import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Banner, RefusalBanner, Sentence } from "../components/Banner";
import { Button } from "../components/Button";
import { LineCounts } from "../components/Files";
import { Chip } from "../components/State";
import { refreshPiece } from "../engine/feed";
import { useShown } from "../piece/context";
import { type ReviewView, type Sent, shell } from "../shell";
import { count } from "../text/format";
import { conclusionWords } from "../text/sprints";
import { isSettled } from "../text/tasks";
import { MergeDialog } from "./MergeDialog";
import { PullRequestDialog } from "./PullRequestDialog";

type Props = { review: ReviewView; reload: () => Promise<unknown> };

export function ReviewBar({ review, reload }: Props) {
  const { piece, actions } = useShown();
  const [dialog, setDialog] = useState<"merge" | "send" | null>(null);
  const [problem, setProblem] = useState<string | null>(null);
  const refresh = () => Promise.all([refreshPiece(piece.id), reload()]);
  const sync = useMutation({
    mutationFn: () => shell.syncPiece({ piece: piece.id, from: null }).finally(refresh),
  });
  const open = useMutation({ mutationFn: (url: string) => shell.openLink(url) });
  const close = () => {
    setDialog(null);
    void refresh();
  };
  const onSent = ({ page, problem }: Sent) => {
    setProblem(problem);
    if (page && !problem) open.mutate(page);
    close();
  };
  const dismissal = (dismiss: () => void) => <Button onClick={dismiss}>Dismiss</Button>;
  const total = (side: "added" | "removed") => review.files.reduce((n, file) => n + file[side], 0);
  const isOpen = isSettled(piece) && piece.conclusion?.how !== "merged";
  const canSend = isOpen && review.files.length > 0;
  return (
    <>
      <div className="row buttons toolbar review-bar">
        <span className="whole">
          {count(review.files.length, "file")}{" "}
          <LineCounts added={total("added")} removed={total("removed")} />
        </span>
        {piece.state === "done" && (
          <Chip tone={piece.conclusion?.how === "closed" ? "dim" : "ok"}>
            {conclusionWords(piece)}
          </Chip>
        )}
        <span className="end" />
        {piece.actions.includes("close") && (
          <Button onClick={() => actions.onPiece("close")}>Close Piece</Button>
        )}
        {isOpen && (
          <Button disabled={sync.isPending} onClick={() => sync.mutate()}>
            Update from Base
          </Button>
        )}
        {canSend && <Button onClick={() => setDialog("send")}>Pull Request…</Button>}
        {canSend && (
          <Button
            look={piece.state === "review" ? "lead" : "plain"}
            onClick={() => setDialog("merge")}
          >
            Merge…
          </Button>
        )}
      </div>
      <div className="banners review-notices">
        <RefusalBanner error={sync.error} actions={dismissal(sync.reset)} />
        <RefusalBanner error={open.error} actions={dismissal(open.reset)} />
        {sync.data?.task === null && (
          <Banner tone="ok" title="Up to date" actions={dismissal(sync.reset)}>
            The piece has all of {sync.data.base}, as it stands in your repository.
          </Banner>
        )}
        {problem && (
          <Banner
            tone="wait"
            title="The branch is pushed, but its pull request needs you"
            actions={dismissal(() => setProblem(null))}
          >
            <Sentence text={problem} />
          </Banner>
        )}
      </div>
      {dialog === "merge" && <MergeDialog review={review} onClose={close} />}
      {dialog === "send" && <PullRequestDialog review={review} onSent={onSent} onClose={close} />}
    </>
  );
}
