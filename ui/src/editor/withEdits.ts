// Carries unsaved edits over to a newer version of the piece that they were made on.

import type { PieceSpec, TaskSpec } from "../shell";

const isSame = (one: unknown, other: unknown) => JSON.stringify(one) === JSON.stringify(other);

function mergeKeys<T extends object>(newer: T, base: T, edited: T): T {
  const changes = Object.entries(edited).filter(
    ([key, value]) => !isSame(value, base[key as keyof T]),
  );
  return { ...newer, ...Object.fromEntries(changes) };
}

function mergeTasks(newer: TaskSpec[], base: TaskSpec[], edited: TaskSpec[]): TaskSpec[] {
  const byId = (tasks: TaskSpec[]) => new Map(tasks.map((task) => [task.id, task]));
  const [inNewer, inBase] = [byId(newer), byId(base)];
  const kept = edited.flatMap((task) => {
    const [now, before] = [inNewer.get(task.id), inBase.get(task.id)];
    if (now && before) return mergeKeys(now, before, task);
    return before && isSame(mergeKeys(before, before, task), before) ? [] : task;
  });
  return [...kept, ...newer.filter(({ id }) => !inBase.has(id))];
}

/** Returns `newer`, with each change that `edited` has made to `base`. */
export function withEdits(newer: PieceSpec, base: PieceSpec, edited: PieceSpec): PieceSpec {
  if (isSame(newer, base)) return edited;
  return {
    ...mergeKeys(newer, base, edited),
    flow: mergeKeys(newer.flow, base.flow, edited.flow),
    tasks: isSame(base.tasks, edited.tasks)
      ? newer.tasks
      : mergeTasks(newer.tasks, base.tasks, edited.tasks),
  };
}
