// The confirmations for actions that do more than their button says.

import type { Confirmation } from "../components/Confirm";
import type { Action, PieceAction, PieceView, Purge, TaskView } from "../shell";
import { capitalized, count, formatList } from "../text/format";
import { openPlan } from "../text/sprints";
import { isLive, type TaskRef, taskName, taskWithId } from "../text/tasks";

export type ConfirmationText = Omit<Confirmation, "onConfirm">;

export function beforeSkip(task: TaskView, dependents: TaskView[]): ConfirmationText | null {
  if (dependents.length === 0) return null;
  return {
    title: `Skip Task ${task.position}?`,
    text: `These tasks need “${task.title}”, so they are skipped with it. A later Retry brings them back.`,
    affected: dependents.map(taskName),
    confirm: `Skip ${dependents.length + 1} Tasks`,
  };
}

const FORCE_QUIT =
  "killed at once, with no chance to finish a write or a git command. Whatever is on disk is kept, and waits for you.";

export function beforeTaskAction(task: TaskView, action: Action): ConfirmationText | null {
  switch (action) {
    case "again":
      return {
        title: "Run Agent Again?",
        text: `“${task.title}” starts a new attempt. The old attempt is kept, and finished dependents are not run again.`,
        confirm: `Run Task ${task.position} Again`,
      };
    case "approve":
      if (task.failure?.kind === "suspect_files") {
        return {
          title: "Approve These Files?",
          text: `Once approved, they land with “${task.title}” and stay in the branch's history, which a pull request publishes. A later change to them asks again.`,
          affected: task.unapproved,
          confirm: "Approve and Land",
        };
      }
      return {
        title: "Approve These Changes?",
        text: `“${task.title}” changes these protected paths. Once approved, it lands through the gate. A later change to them asks again.`,
        affected: task.unapproved,
        confirm: "Approve and Land",
      };
    case "complete":
      if (!task.gate) return null;
      return {
        title: "Land It Without the Gate?",
        text: `“${task.title}” lands as its worktree stands. This gate does not check it:`,
        affected: [task.gate],
        confirm: "Land Unchecked",
      };
    case "force-quit":
      return {
        title: `Force Quit Task ${task.position}?`,
        text: `“${task.title}” and all that it started are ${FORCE_QUIT}`,
        confirm: "Force Quit",
      };
    default:
      return null;
  }
}

export const beforeRemove = (piece: PieceView, task: TaskRef): ConfirmationText => ({
  title: `Remove Task ${task.position}?`,
  text: taskWithId(piece, task.id)
    ? `“${task.title}” is taken out of the piece, with its brief. Skip would keep it for later.`
    : `“${task.title}” is taken out of the plan, with its brief.`,
  confirm: "Remove Task",
});

export function beforeDelete({ name, branch, tasks, started_at }: PieceView): ConfirmationText {
  const worktrees = tasks.filter((task) => task.worktree).length;
  const ofWorktrees =
    worktrees > 0 ? `, and its ${count(worktrees, "worktree")} after a snapshot` : "";
  return {
    title: "Delete This Piece?",
    text: `Deleting “${name}” cannot be undone.`,
    goes: `Its ${count(tasks.length, "task")}, settings, events and transcripts${ofWorktrees}.`,
    stays: started_at
      ? `Its branch \`${branch}\`, any branch with work that has not landed, and its snapshots.`
      : "Everything in the repository.",
    confirm: "Delete Piece",
  };
}

export const beforePurge = (
  { name }: PieceView,
  { branches, snapshots, warning }: Purge,
): ConfirmationText => ({
  title: "Purge This Piece?",
  text: `Purging “${name}” cannot be undone. ${warning ?? ""}`,
  goes: `Its tasks, events, transcripts, worktrees and large files, ${count(snapshots, "snapshot")}, and the branches below.`,
  stays: "Only what was merged or pushed.",
  affected: branches,
  confirm: "Purge Piece",
});

export function beforePieceAction(piece: PieceView, action: PieceAction): ConfirmationText | null {
  if (action === "reset") {
    const isPlanned = piece.phases[0] !== "build";
    const tasksThatGo = isPlanned
      ? "Its plan and all its tasks go: export it first to keep them."
      : "Follow-up tasks go.";
    return {
      title: "Reset This Piece?",
      text: `“${piece.name}” becomes a draft again. Its next start gets a new branch.`,
      goes: `The states and attempts of its ${count(piece.tasks.length, "task")}, after a backup of its record. ${tasksThatGo}`,
      stays: `Its ${isPlanned ? "goal" : "other tasks"} and settings, its worktrees and snapshots, and its branch \`${piece.branch}\`.`,
      confirm: "Reset Piece",
    };
  }
  if (action === "close") {
    return {
      title: "Close This Piece?",
      text: `“${piece.name}” ends without a merge. Its branch ${piece.branch} stays as it is, with all that has landed.`,
      affected: piece.tasks.filter(isUnfinished).map(taskName),
      confirm: "Close Piece",
    };
  }
  if (action === "force-quit") {
    return {
      title: "Force Quit This Piece?",
      text: `Nothing new starts, and all that is at work is ${FORCE_QUIT}`,
      affected: piece.tasks.filter(isLive).map(taskName),
      confirm: "Force Quit",
    };
  }
  if (action === "stop") {
    return {
      title: "Stop This Piece?",
      text: "Whatever is at work is stopped gracefully, and nothing new starts. What is in the worktrees is kept, and a stopped task waits for you.",
      affected: piece.tasks
        .filter((task) => isLive(task) || task.state === "waiting")
        .map(taskName),
      confirm: "Stop Piece",
    };
  }
  return action === "advance" ? beforeAdvance(piece) : null;
}

const isUnfinished = ({ state }: TaskView) =>
  state !== "done" && state !== "skipped" && state !== "failed";

function beforeAdvance(piece: PieceView): ConfirmationText | null {
  const unfinished = piece.tasks.filter(isUnfinished);
  const later = piece.phases.slice(
    piece.phases.indexOf(piece.sprints.at(-1)?.phase ?? "build") + 1,
  );
  const stopped = unfinished.some(isLive) ? "Live agents are stopped, and " : "";
  const verb = unfinished.length === 1 ? "is" : "are";
  const losses = [
    unfinished.length > 0 &&
      `${stopped}${count(unfinished.length, "unfinished task")} ${verb} skipped. Any work so far is kept, but does not land.`,
    openPlan(piece) && "The plan that waits is dropped.",
    later.length > 0 && `It leaves out ${formatList(later.map(capitalized))}.`,
  ].filter(Boolean);
  if (losses.length === 0) return null;
  return {
    title: "Continue to Review?",
    text: losses.join(" "),
    affected: unfinished.map(taskName),
    confirm: "Skip and Continue",
  };
}
