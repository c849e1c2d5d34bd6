// What is asked before an action that reaches further than its button says.

import type { Question } from "../components/Confirm";
import type { PieceAction, PieceView, TaskView } from "../shell";
import { count } from "../text/format";
import { isLive, taskName } from "../text/tasks";

export type Wording = Omit<Question, "onConfirm">;

export function beforeSkip(task: TaskView, dependents: TaskView[]): Wording | null {
  if (dependents.length === 0) return null;
  return {
    title: `Skip Task ${task.position}?`,
    text: `These tasks need “${task.title}”, so they are skipped with it. A later Retry brings them back.`,
    affected: dependents.map(taskName),
    confirm: `Skip ${dependents.length + 1} Tasks`,
  };
}

export const beforeRunAgain = (task: TaskView): Wording => ({
  title: "Run Agent Again?",
  text: `“${task.title}” starts a new attempt. The old attempt is kept, and finished dependents are not run again.`,
  confirm: `Run Task ${task.position} Again`,
});

export function beforePieceAction(piece: PieceView, action: PieceAction): Wording | null {
  if (action === "stop") {
    return {
      title: "Stop This Piece?",
      text: "Whatever is at work is stopped gracefully, and nothing new starts. All work is kept, and a stopped task waits for you.",
      affected: piece.tasks
        .filter((task) => isLive(task) || task.state === "waiting")
        .map(taskName),
      confirm: "Stop Piece",
    };
  }
  const unfinished = piece.tasks.filter(
    ({ state }) => state !== "done" && state !== "skipped" && state !== "failed",
  );
  if (action !== "advance" || unfinished.length === 0) return null;
  const stopped = unfinished.some(isLive) ? "Live agents are stopped, and " : "";
  const verb = unfinished.length === 1 ? "is" : "are";
  return {
    title: "Continue to Review?",
    text: `${stopped}${count(unfinished.length, "unfinished task")} ${verb} skipped. Any work so far is kept, but does not land.`,
    affected: unfinished.map(taskName),
    confirm: "Skip and Continue",
  };
}
