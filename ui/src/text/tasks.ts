// Labels and helpers for tasks and attempts.

import type { Action, AttemptView, PieceView, TaskState, TaskView } from "../shell";
import { count, formatList } from "./format";

/** A task, or one that is only proposed. */
export type TaskRef = Pick<TaskView, "id" | "position" | "title">;

export const taskName = (task: Omit<TaskRef, "id">) => `${task.position} ${task.title}`;

export const isLive = ({ state }: TaskView) =>
  state === "running" || state === "reviewing" || state === "landing";

/** Finds a task by its id, including the unlisted task that gives the verdict. */
export const taskWithId = ({ tasks, judge }: PieceView, id: string | null | undefined) =>
  judge && judge.id === id ? judge : tasks.find((task) => task.id === id);

export const isFinished = ({ state }: PieceView) => state === "review" || state === "done";

export const needsUser = (task: TaskView) =>
  task.state === "failed" || task.state === "blocked" || task.state === "stopped";

export const accepts = (task: TaskView, action: Action) =>
  task.actions.includes(action) || task.further_actions.includes(action);

/** Lists the task's automatic recoveries, as "gate repaired ×1". It is empty if there were none. */
export const recovered = (task: TaskView) =>
  task.recoveries.map(({ label, count }) => `${label}\u00a0×${count}`).join(", ");

export const decisionsOf = (task: TaskView) => [
  ...new Set(task.attempts.flatMap((attempt) => attempt.decisions)),
];

export const tasksNumbered = (positions: number[]) =>
  `${positions.length === 1 ? "Task" : "Tasks"} ${formatList(positions)}`;

export function tasksWithIds<T extends TaskRef>(tasks: T[], ids: string[]): T[] {
  const wanted = new Set(ids);
  return tasks.filter((task) => wanted.has(task.id));
}

export const inState = (tasks: TaskView[], state: TaskState) =>
  tasks.filter((task) => task.state === state);

const STATES_BY_URGENCY: TaskState[] = [
  "failed",
  "blocked",
  "stopped",
  "running",
  "reviewing",
  "landing",
  "waiting",
  "pending",
  "skipped",
  "done",
];

/** Counts the tasks in each state that occurs, the most urgent state first. */
export const countByState = (tasks: TaskView[]) =>
  STATES_BY_URGENCY.map((state) => ({ state, total: inState(tasks, state).length })).filter(
    ({ total }) => total > 0,
  );

export const workIn = ({ commits, edits }: Pick<AttemptView, "commits" | "edits">) =>
  [commits > 0 && count(commits, "commit"), edits > 0 && count(edits, "edit")]
    .filter(Boolean)
    .join(", ");

export function workKept(attempt: AttemptView | undefined): string | null {
  if (!attempt?.snapshot) return null;
  const work = workIn(attempt);
  return work ? `${work} kept` : "No changes";
}

/** Returns the task state whose icon an attempt shows, and a short label. */
export function outcome(task: TaskView, attempt: AttemptView): { state: TaskState; words: string } {
  const isLatest = attempt.number === task.attempts.at(-1)?.number;
  if (isLatest && isLive(task)) return { state: task.state, words: stateLabel(task) };
  if (attempt.landed)
    return {
      state: "done",
      words: isLatest && task.state === "done" ? stateLabel(task) : "Landed",
    };
  if (attempt.failure) {
    const state = isLatest && task.state === "blocked" ? "blocked" : "failed";
    return { state, words: attempt.failure.label ?? "Failed" };
  }
  if (isLatest && ((task.state === "done" && !task.commit) || needsUser(task))) {
    return { state: task.state, words: stateLabel(task) };
  }
  return { state: "stopped", words: "Ended" };
}

const STATE_LABELS: Record<TaskState, string> = {
  pending: "Pending",
  running: "Running",
  reviewing: "Being reviewed",
  landing: "Landing",
  waiting: "Waiting",
  failed: "Failed",
  blocked: "Blocked",
  stopped: "Stopped",
  done: "Done",
  skipped: "Skipped",
};

export function stateLabel(task: TaskView): string {
  if (task.state === "done" && task.accepted_by_hand) return "Accepted by hand";
  if (task.state === "done" && task.commit) return "Landed";
  return STATE_LABELS[task.state];
}
