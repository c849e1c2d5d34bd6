import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Banner, RefusalBanner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Select } from "../components/Dropdown";
import { LineCounts } from "../components/Files";
import { Chip } from "../components/State";
import { useRefusal } from "../components/useRefusal";
import { refreshPiece } from "../engine/feed";
import { usePieceContext } from "../piece/context";
import { call, type PullRequestResult, platform, type ReviewView } from "../shell";
import { count } from "../text/format";
import { conclusionLabel, conclusionTone, isMerged, pullRequestProblem } from "../text/sprints";
import { isFinished } from "../text/tasks";
import { ExtrasBanner } from "./Extras";
import { MergeDialog } from "./MergeDialog";
import { PullRequestDialog } from "./PullRequestDialog";
import { TryDialog } from "./TryDialog";

type Props = {
  review: ReviewView;
  /** A newer review is being read, so sending this one's tip would be refused. */
  isOutdated: boolean;
  /** The target that was chosen in place of the base. */
  into: string | null;
  onInto: (into: string | null) => void;
  reload: () => Promise<unknown>;
};

export function ReviewBar({ review, isOutdated, into, onInto, reload }: Props) {
  const { piece, actions } = usePieceContext();
  const [dialog, setDialog] = useState<"merge" | "send" | "try" | null>(null);
  const refresh = () => Promise.all([refreshPiece(piece.id), reload()]);
  const sync = useMutation({
    mutationFn: (into: string | null) =>
      call("SyncPiece", { piece: piece.id, from: null, into }).finally(refresh),
  });
  const syncRefusal = useRefusal(sync.error, [piece.state, review.range, into]);
  const open = useMutation({ mutationFn: (url: string) => platform.openLink(url) });
  const close = () => {
    setDialog(null);
    void refresh();
  };
  const onSent = (sent: PullRequestResult) => {
    if (sent.page && !sent.problem) open.mutate(sent.page);
    close();
  };
  const dismissal = (dismiss: () => void) => <Button onClick={dismiss}>Dismiss</Button>;
  const total = (side: "added" | "removed") => review.files.reduce((n, file) => n + file[side], 0);
  const uncounted = review.files.filter((file) => file.content === "too_large").length;
  const isOpen = isFinished(piece) && !isMerged(piece);
  const problem = pullRequestProblem(piece);
  const canSend = isOpen && review.files.length > 0;
  const isDue = piece.state === "review" && review.final_check?.state !== "failed";
  const hasOpenPullRequest = piece.forge?.state === "open";
  const dropFor = review.merge?.extras?.lost ? into : (review.merge?.into ?? null);
  return (
    <>
      <div className="row buttons toolbar review-bar">
        <span className="whole">
          {count(review.files.length, "file")}{" "}
          <LineCounts added={total("added")} removed={total("removed")} />
          {uncounted > 0 && (
            <small className="dim">{`, without ${count(uncounted, "file")} too large to count`}</small>
          )}
        </span>
        {review.merge?.since_squash && <Chip tone="dim">New since the squash</Chip>}
        {isOpen && <TargetChoice review={review} into={into} onInto={onInto} />}
        {piece.state === "done" && !hasOpenPullRequest && !problem && (
          <Chip tone={conclusionTone(piece)}>{conclusionLabel(piece)}</Chip>
        )}
        <span className="end" />
        {review.files.length > 0 && <Button onClick={() => setDialog("try")}>Try It</Button>}
        {piece.actions.includes("close") && (
          <Button onClick={() => actions.onPiece("close")}>Close Piece</Button>
        )}
        {isOpen && !piece.forge?.offers.some(({ response }) => response === "update") && (
          <Button disabled={sync.isPending} onClick={() => sync.mutate(null)}>
            Update from Base
          </Button>
        )}
        {canSend && (
          <Button
            variant={isDue && hasOpenPullRequest ? "lead" : "plain"}
            disabled={isOutdated}
            onClick={() => setDialog("send")}
          >
            Pull Request…
          </Button>
        )}
        {canSend && (
          <Button
            variant={isDue && !hasOpenPullRequest ? "lead" : "plain"}
            disabled={isOutdated}
            onClick={() => setDialog("merge")}
          >
            Merge…
          </Button>
        )}
      </div>
      <div className="banners review-notices">
        {review.merge?.extras && (
          <ExtrasBanner
            extras={review.merge.extras}
            into={review.merge.into}
            actions={
              isOpen &&
              review.merge.extras.files.length > 0 && (
                <Button disabled={sync.isPending} onClick={() => sync.mutate(dropFor)}>
                  Drop Their Changes
                </Button>
              )
            }
          />
        )}
        <RefusalBanner error={syncRefusal} actions={dismissal(sync.reset)} />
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
            actions={
              <Button disabled={isOutdated} onClick={() => setDialog("send")}>
                Try Again…
              </Button>
            }
          >
            <TextWithCode text={problem} />
          </Banner>
        )}
      </div>
      {dialog === "merge" && <MergeDialog review={review} onClose={close} />}
      {dialog === "try" && <TryDialog onClose={close} />}
      {dialog === "send" && <PullRequestDialog review={review} onSent={onSent} onClose={close} />}
    </>
  );
}

function TargetChoice({ review, into, onInto }: Pick<Props, "review" | "into" | "onInto">) {
  const usual = review.target ?? review.base;
  const others = [...review.remote_branches, ...review.branches].filter((name) => name !== usual);
  if (others.length === 0) return null;
  return (
    <Select
      aria-label="Target to compare with"
      value={into ?? ""}
      onChange={(event) => onInto(event.target.value || null)}
    >
      <option value="">{`into ${usual}`}</option>
      {others.map((name) => (
        <option key={name} value={name}>{`into ${name}`}</option>
      ))}
    </Select>
  );
}
