// A piece as the form holds it, and the way to and from its spec.

import type { PieceSpec, TaskSpec } from "../shell";

export type TaskForm = {
  /** Stable while the title, and so the id, is still being typed. */
  key: number;
  title: string;
  runs: "agent" | "command";
  brief: string;
  command: string;
  needs: number[];
  /** The stored task, with its id and the fields that the form does not show. */
  stored: TaskSpec | null;
};

export type PieceForm = {
  name: string;
  goal: string;
  base: string;
  tasks: TaskForm[];
};

const UNSHOWN = {
  agent: null,
  model: null,
  gate: null,
  area: null,
  touches: [],
  done: false,
  may_be_empty: null,
} satisfies Partial<TaskSpec>;

export const blankForm = () => withNewTask({ name: "", goal: "", base: "", tasks: [] });

export function withNewTask(form: PieceForm): PieceForm {
  const key = form.tasks.reduce((highest, task) => Math.max(highest, task.key), -1) + 1;
  const blank = { title: "", brief: "", command: "", needs: [], stored: null };
  return { ...form, tasks: [...form.tasks, { key, runs: "agent", ...blank }] };
}

export function withoutTask(form: PieceForm, key: number): PieceForm {
  const tasks = form.tasks
    .filter((task) => task.key !== key)
    .map((task) => ({ ...task, needs: task.needs.filter((need) => need !== key) }));
  return { ...form, tasks };
}

export function formOf(spec: PieceSpec): PieceForm {
  const keys = new Map(spec.tasks.map((task, key) => [task.id, key]));
  const tasks = spec.tasks.map(
    (task, key): TaskForm => ({
      key,
      title: task.title ?? "",
      runs: task.command === null ? "agent" : "command",
      brief: task.brief ?? "",
      command: task.command ?? "",
      needs: task.needs.flatMap((id) => keys.get(id) ?? []),
      stored: task,
    }),
  );
  return { name: spec.name, goal: spec.goal ?? "", base: spec.base ?? "", tasks };
}

/** Each task's id, by its key. A stored task keeps its own; a new one's comes from its title. */
export function idsOf(tasks: TaskForm[]): Map<number, string> {
  const taken = new Set(tasks.map((task) => task.stored?.id));
  const derive = (title: string, position: number) => {
    const words = title.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["task", position];
    const stem = [...words.slice(0, 5).join("-")].slice(0, 40).join("");
    let id = stem;
    for (let copy = 2; taken.has(id); copy++) id = `${stem}-${copy}`;
    taken.add(id);
    return id;
  };
  return new Map(
    tasks.map((task, index) => [task.key, task.stored?.id ?? derive(task.title, index + 1)]),
  );
}

export function specOf(form: PieceForm, flow: PieceSpec["flow"]): PieceSpec {
  const ids = idsOf(form.tasks);
  const tasks = form.tasks.map((task): TaskSpec => {
    const isCommand = task.runs === "command";
    const hadBoth = Boolean(task.stored?.command && task.stored.brief);
    return {
      ...(task.stored ?? UNSHOWN),
      id: ids.get(task.key) ?? "",
      title: task.title.trim() || null,
      brief: isCommand && !hadBoth ? null : task.brief,
      command: isCommand ? task.command : null,
      needs: task.needs.flatMap((key) => ids.get(key) ?? []),
    };
  });
  const [goal, base] = [form.goal.trim() || null, form.base.trim() || null];
  return { name: form.name.trim(), goal, base, flow, tasks };
}
