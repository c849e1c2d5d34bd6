// Labels and helpers for sprints, plans and reviewers' opinions.

import type { Tone } from "../components/State";
import type {
  Comment,
  PieceView,
  Proposed,
  ReviewOutcome,
  TaskView,
  Verdict,
  VerdictOutcome,
} from "../shell";
import type { TaskRef } from "./tasks";

/** The plan that waits for approval. */
export function openPlan({ plans }: PieceView) {
  const last = plans.at(-1);
  return last?.state === "proposed" ? last : undefined;
}

export type Proposal = Proposed & TaskRef & { needs: string[] };

/** The tasks of the plan that waits for approval, numbered after the existing tasks. */
export const proposalsOf = (piece: PieceView): Proposal[] =>
  (openPlan(piece)?.tasks ?? []).map((proposed, index) => {
    const { id, title, needs } = proposed.task;
    return { ...proposed, id, title: title ?? id, needs, position: piece.tasks.length + index + 1 };
  });

export const OPINIONS: Record<ReviewOutcome, { label: string; tone: Tone }> = {
  approved: { label: "Approved", tone: "ok" },
  bounced: { label: "Bounced", tone: "bad" },
  degraded: { label: "Degraded", tone: "wait" },
};

export const VERDICTS: Record<VerdictOutcome, string> = {
  ready: "Verdict: ready",
  ready_with_gaps: "Verdict: ready with gaps",
  not_ready: "Verdict: not ready",
  degraded: "No verdict: degraded",
};

export const lastOpinion = (task: TaskView) => task.reviews.at(-1)?.opinion ?? null;

/** The verdict, unless there has been more work since it was given. */
export const currentVerdict = ({ verdict }: { verdict: Verdict | null }) =>
  verdict && !verdict.outdated ? verdict : null;

export const degradedReviews = ({ tasks }: PieceView) =>
  tasks.filter((task) => lastOpinion(task)?.outcome === "degraded").length;

/**
 * The tone is green only if every task is done, and neither the verdict nor a degraded review
 * raises a doubt.
 */
export function readyTone(piece: PieceView): Tone {
  const isJudgedReady = (currentVerdict(piece)?.outcome ?? "ready") === "ready";
  return piece.succeeded && isJudgedReady && degradedReviews(piece) === 0 ? "ok" : "wait";
}

export const commentLocation = ({ path, line }: Comment) =>
  path && (line === null ? path : `${path}:${line}`);

/** What could not be done at the last push, for as long as that matters. */
export const pullRequestProblem = ({ conclusion, pull_request }: PieceView) =>
  (conclusion?.how === "sent" && pull_request?.problem) || null;

export const isMerged = ({ conclusion, forge }: PieceView) =>
  conclusion?.how === "merged" || (conclusion?.how === "sent" && forge?.state === "merged");

export function conclusionTone(piece: PieceView): Tone {
  const { conclusion, forge } = piece;
  if (isMerged(piece)) return "ok";
  if (conclusion?.how === "closed" || forge?.state === "closed") return "dim";
  return pullRequestProblem(piece) || forge?.trouble?.needs_you || forge?.offers.length
    ? "wait"
    : "ok";
}

export function conclusionLabel({ conclusion, forge, pull_request }: PieceView): string {
  switch (conclusion?.how) {
    case "merged":
      return `Merged into ${conclusion.into}`;
    case "sent":
      if (forge?.state === "merged") return `Merged into ${forge.target} on ${forge.name}`;
      if (forge?.state === "closed") return "Its pull request was closed";
      return pull_request?.opened
        ? `Sent as a pull request into ${pull_request.target}`
        : `Pushed to ${conclusion.pull_request.remote}`;
    case "closed":
      return "Closed without a merge";
    default:
      return "Its branch has been merged";
  }
}
