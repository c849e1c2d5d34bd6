import type { Action, PieceAction, PieceView } from "../shell";
import { inState } from "./tasks";

/** What each action does, for a menu or a tooltip. */
export const ACTION_HELP: Record<Action, string> = {
  continue: "Goes on from where it stopped",
  retry: "A new attempt, on top of the work so far",
  "try-again": "Clears the failure and launches nothing",
  skip: "Leaves it out, with all that depend on it",
  complete: "Lands the work as it is, without the gate",
  again: "A new attempt at a task that is done",
  stop: "Stops it gracefully and keeps its work",
  "force-quit": "Kills it at once, with all that it started",
  nudge: "Sends the agent a note",
  "wrap-up": "Has the agent commit, leave a note and stop",
  unblock: "Gives your answer and goes on",
  approve: "Accepts its changes to protected paths",
  recover: "Rebuilds a lost worktree from its snapshot",
  ack: "Records that you cannot resolve this yet",
  land: "Lands what is in its worktree, through the gate",
  "take-over": "Stops it, so that you can go on in a terminal",
  diagnose: "A read-only agent recommends what to do",
};

export const PIECE_ACTION_LABELS: Record<PieceAction, string> = {
  start: "Start",
  "retry-all-failed": "Retry All Failed",
  advance: "Continue to Review",
  pause: "Pause",
  drain: "Drain",
  resume: "Resume",
  "check-again": "Check Again",
  checkpoint: "Checkpoint",
  "approve-plan": "Approve Plan",
  "complete-sprint": "Complete Sprint",
  "open-next-phase": "Open the Next Phase",
  proceed: "Resume",
  "ask-for-verdict": "Ask for a Verdict",
  close: "Close Piece",
  stop: "Stop",
  "force-quit": "Force Quit",
  reset: "Reset",
};

/** The label of the action's button, for the piece's current state. */
export function pieceActionLabel(piece: PieceView, action: PieceAction): string {
  if (action === piece.checkpoint?.action) return piece.checkpoint.button;
  const [label, failed] = [PIECE_ACTION_LABELS[action], inState(piece.tasks, "failed").length];
  if (action === "start" && piece.queued) return "Start Now";
  if (action === "resume" && piece.missing_work.length > 0) return "Land Again";
  if (action === "retry-all-failed") return `${label} (${failed})`;
  if (action === "advance") return failed > 0 ? `${label} (${failed} failed) →` : `${label} →`;
  return label;
}

/** Help for the actions that are easy to mistake for one another. */
export const PIECE_ACTION_HELP: Partial<Record<PieceAction, string>> = {
  pause: "Nothing new starts, and running agents finish",
  drain: "Running tasks finish and land, nothing starts or is retried, and then it pauses",
  checkpoint: "Nothing new starts, and you get a summary of the work so far",
  "ask-for-verdict": "A read-only agent judges the result against the goal",
  close: "Ends it without a merge, and keeps its branch",
  stop: "Stops all that is at work, gracefully",
  reset: "Returns it to a draft",
};
