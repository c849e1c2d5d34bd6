import { CheckpointBanner } from "../checkpoint/CheckpointBanner";
import { Banner, RefusalBanner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import type { TaskView } from "../shell";
import { count } from "../text/format";
import {
  conclusionLabel,
  conclusionTone,
  currentVerdict,
  degradedReviews,
  pullRequestProblem,
  readyTone,
  VERDICTS,
} from "../text/sprints";
import { inState } from "../text/tasks";
import { usePieceContext } from "./context";
import { FinalCheckBanner, RedTipBanner } from "./GateBanners";
import { ActionButton } from "./TaskActions";
import { OpenAgentView } from "./TaskParts";
import { HoldBanner, QueuedBanner } from "./WaitBanners";

/** Each callback is null while the view that it opens is already shown. */
type Props = { openReview: (() => void) | null; showSummary: (() => void) | null };

export function PieceBanners({ openReview, showSummary }: Props) {
  const { piece, configure } = usePieceContext();
  const notDone = piece.tasks.length - inState(piece.tasks, "done").length;
  const isGreen = (piece.final_check?.state ?? "passed") === "passed";
  const verdict = currentVerdict(piece);
  const unreviewed = degradedReviews(piece);
  const pullRequestNews =
    pullRequestProblem(piece) ?? piece.forge?.offers.map(({ title }) => `${title}.`).join(" ");
  return (
    <div className="banners">
      {piece.checkpoint && (
        <CheckpointBanner checkpoint={piece.checkpoint} showSummary={showSummary} />
      )}
      {piece.holds.map((hold) => (
        <HoldBanner key={hold.title} hold={hold} />
      ))}
      {piece.queued && <QueuedBanner queued={piece.queued} />}
      {piece.throttled_to !== null && piece.state === "running" && piece.holds.length === 0 && (
        <Banner tone="wait" title={`Slowed to ${count(piece.throttled_to, "agent")} at once`}>
          The provider hit a rate limit. One more is allowed after each quiet spell.
        </Banner>
      )}
      {piece.pause_reason && (
        <Banner
          tone="wait"
          title={<TextWithCode text={piece.pause_reason} />}
          actions={
            piece.budget_usd !== null && (
              <Button onClick={() => configure("piece_budget_usd")}>Raise the Cap</Button>
            )
          }
        />
      )}
      <RunnerBanner />
      <RedTipBanner />
      {piece.state === "draft" && piece.gate === null && (
        <Banner
          tone="go"
          title="This piece has no gate"
          actions={<Button onClick={() => configure("gate")}>Set a Gate</Button>}
        >
          Work lands unchecked. A gate is a command, such as your tests, that it must pass first.
        </Banner>
      )}
      {piece.state === "review" && openReview && !isGreen && (
        <FinalCheckBanner
          check={piece.final_check}
          actions={<Button onClick={openReview}>Open Review</Button>}
        />
      )}
      {piece.state === "review" && openReview && isGreen && (
        <Banner
          tone={readyTone(piece)}
          title="Ready for review"
          label={verdict && !piece.being_judged && VERDICTS[verdict.outcome]}
          actions={
            <Button variant="lead" onClick={openReview}>
              Open Review
            </Button>
          }
        >
          {piece.succeeded ? "Every task is done." : `${count(notDone, "task")} did not get done.`}{" "}
          {unreviewed > 0 && `${count(unreviewed, "task")} went unreviewed. `}
          What landed is on <code>{piece.branch}</code>.
          {piece.being_judged && piece.judge && <PendingVerdict judge={piece.judge} />}
        </Banner>
      )}
      {piece.state === "done" && openReview && (
        <Banner
          tone={conclusionTone(piece)}
          title={conclusionLabel(piece)}
          label={piece.gate_skipped && "without the gate"}
          actions={<Button onClick={openReview}>Open Review</Button>}
        >
          {pullRequestNews && <TextWithCode text={pullRequestNews} />}
        </Banner>
      )}
    </div>
  );
}

function PendingVerdict({ judge }: { judge: TaskView }) {
  return (
    <div className="row buttons links">
      <span className="go">An agent is judging the result…</span>
      <OpenAgentView task={judge} />
      {judge.actions.map((action) => (
        <ActionButton key={action} task={judge} action={action} variant="link" />
      ))}
    </div>
  );
}

/** Why the last action was refused. */
export function ActionRefusal() {
  const { refusal, dismissRefusal } = usePieceContext().actions;
  return (
    <div className="banners">
      <RefusalBanner error={refusal} actions={<Button onClick={dismissRefusal}>Dismiss</Button>} />
    </div>
  );
}

function RunnerBanner() {
  const { piece, configure } = usePieceContext();
  if (!piece.runner_wait) return null;
  const { title, reason, setting } = piece.runner_wait;
  return (
    <Banner
      tone="wait"
      title={title}
      actions={
        setting && (
          <Button variant="lead" onClick={() => configure(setting)}>
            Open Settings
          </Button>
        )
      }
    >
      <TextWithCode text={reason} />
    </Banner>
  );
}
