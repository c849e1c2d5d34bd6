// How sprints, plans and opinions are put in words.

import type { Tone } from "../components/State";
import type { Comment, PieceView, ReviewOutcome, TaskView } from "../shell";

/** The plan that waits for approval. */
export function openPlan({ plans }: PieceView) {
  const last = plans.at(-1);
  return last?.state === "proposed" ? last : undefined;
}

export const OPINIONS: Record<ReviewOutcome, { label: string; tone: Tone }> = {
  approved: { label: "Approved", tone: "ok" },
  bounced: { label: "Bounced", tone: "bad" },
  degraded: { label: "Degraded", tone: "wait" },
};

export const lastOpinion = (task: TaskView) => task.reviews.at(-1)?.opinion ?? null;

export const commentPlace = ({ path, line }: Comment) =>
  path && (line === null ? path : `${path}:${line}`);

export function conclusionWords({ conclusion }: PieceView): string {
  switch (conclusion?.how) {
    case "merged":
      return `Merged into ${conclusion.into}`;
    case "sent":
      return conclusion.pull_request.opened
        ? `Sent as a pull request into ${conclusion.pull_request.target}`
        : `Pushed to ${conclusion.pull_request.remote}`;
    case "closed":
      return "Closed without a merge";
    default:
      return "Its branch has been merged";
  }
}
