// The top of Review's summary: the piece's status, and the main facts about its result.

import { useMutation } from "@tanstack/react-query";
import { Banner, RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { Chip, type Tone } from "../components/State";
import { usePieceContext } from "../piece/context";
import { FinalCheckBanner } from "../piece/GateBanners";
import {
  type FinalCheck,
  type GateRun,
  type PullRequest,
  platform,
  type ReviewView,
} from "../shell";
import { count, spending } from "../text/format";
import { conclusionLabel, conclusionTone, isMerged, readyTone } from "../text/sprints";
import { inState } from "../text/tasks";

export function ReviewStatus({ review }: { review: ReviewView }) {
  const { piece } = usePieceContext();
  const { state, conclusion } = piece;
  if (state === "review" && (review.final_check?.state ?? "passed") !== "passed") {
    return <FinalCheckBanner check={review.final_check} />;
  }
  if (state === "review") {
    const holes = review.holes.length;
    return (
      <Banner
        tone={holes === 0 ? readyTone(piece) : "wait"}
        title={holes === 0 ? "Ready for review" : `Ready for review, with ${count(holes, "hole")}`}
      >
        {review.files.length > 0
          ? "Open a file, and click a line's number to ask for a change. Your checkout is as you left it."
          : "A merge would change no file. Add a task, or close the piece."}
      </Banner>
    );
  }
  if (state !== "done") {
    return (
      <Banner tone="dim" title="Not ready for review yet">
        This is what has landed so far. The piece reaches Review once every task is settled.
      </Banner>
    );
  }
  if (conclusion?.how === "sent")
    return <Pushed {...(piece.pull_request ?? conclusion.pull_request)} />;
  return (
    <Banner tone={conclusionTone(piece)} title={conclusionLabel(piece)}>
      Its branch stays. A comment on a line reopens the piece.
    </Banner>
  );
}

function Pushed({ url, opened }: PullRequest) {
  const { piece } = usePieceContext();
  const open = useMutation({ mutationFn: (page: string) => platform.openLink(page) });
  const label = opened || piece.forge ? "View Pull Request" : "Open Compare Page";
  if (piece.forge?.state === "open") return null;
  return (
    <>
      <Banner
        tone={conclusionTone(piece)}
        title={conclusionLabel(piece)}
        actions={url && <Button onClick={() => open.mutate(url)}>{label}</Button>}
      >
        {url ?? "A comment on a line reopens the piece."}
      </Banner>
      <RefusalBanner error={open.error} />
    </>
  );
}

export function Facts({ review }: { review: ReviewView }) {
  const { piece } = usePieceContext();
  const isBehind = review.behind > 0 && !isMerged(piece);
  return (
    <dl className="review-facts">
      <dt>Last gate</dt>
      <dd>
        {review.gate ? (
          <Gate {...review.gate} check={review.final_check} />
        ) : (
          "None has run, so nothing checked the work."
        )}
      </dd>
      {(review.final_check || review.gate_skipped) && (
        <>
          <dt>Fresh clone</dt>
          <dd>
            {review.final_check && <FreshClone check={review.final_check} />}
            {review.gate_skipped && <Chip tone="wait">Sent on without the gate</Chip>}
          </dd>
        </>
      )}
      {review.ran_unsandboxed && (
        <>
          <dt>Sandbox</dt>
          <dd>
            <Chip tone="wait">Tasks ran without one</Chip>
          </dd>
        </>
      )}
      <dt>Branch</dt>
      <dd>
        <code>{review.branch}</code>
      </dd>
      <dt>Base</dt>
      <dd>
        <code>{review.base}</code>
        {isBehind && <Chip tone="wait">{`${count(review.behind, "commit")} ahead`}</Chip>}
      </dd>
      {review.merge && review.merge.conflicts.length > 0 && (
        <>
          <dt>Conflicts</dt>
          <dd>
            <Chip tone="wait">{`With ${review.merge.into}`}</Chip>
            <span className="clip">{review.merge.conflicts.join(", ")}</span>
          </dd>
        </>
      )}
      <dt>Tasks done</dt>
      <dd>{`${inState(piece.tasks, "done").length} of ${piece.tasks.length}`}</dd>
      <dt>Cost</dt>
      <dd>{`${spending(piece.cost_usd, piece.budget_usd) ?? "$0.00"}, as an estimate`}</dd>
    </dl>
  );
}

const GATE_STYLES: Record<GateRun["outcome"], [Tone, string]> = {
  passed: ["ok", "Passed"],
  failed: ["bad", "Failed"],
  running: ["go", "Running"],
  unfinished: ["wait", "Did not finish"],
};

const CHECK_STYLES: Record<FinalCheck["state"], [Tone, string]> = {
  passed: ["ok", "Passes the gate"],
  failed: ["bad", "Fails the gate"],
  due: ["wait", "Not checked yet"],
  stopped: ["wait", "Its check was stopped"],
};

function FreshClone({ check }: { check: FinalCheck }) {
  const [tone, words] = CHECK_STYLES[check.state];
  return <Chip tone={tone}>{words}</Chip>;
}

function Gate({
  command,
  outcome,
  task,
  attempt,
  covers_tip,
  check,
}: GateRun & { check: FinalCheck | null }) {
  const { piece, openAgent } = usePieceContext();
  const isStale = outcome === "passed" && !covers_tip;
  const [tone, words] = GATE_STYLES[outcome];
  const where = check && check.state !== "passed" ? "beside earlier output" : "on another commit";
  const position = piece.tasks.find(({ id }) => id === task)?.position;
  return (
    <>
      <Chip tone={isStale ? "wait" : tone}>{isStale ? `Passed ${where}` : words}</Chip>
      <code className="clip" title={command}>
        {command}
      </code>
      <Button variant="link" onClick={() => openAgent({ task, attempt })}>
        {`Output, in task ${position}`}
      </Button>
    </>
  );
}
