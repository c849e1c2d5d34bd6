// The form's model of a piece, and its conversion to and from a spec.

import type { PieceSpec, TaskSpec } from "../shell";

export type TaskForm = {
  /** Identifies the task while its title, and so its id, is still being typed. */
  key: number;
  /** Empty if the id is derived from the title. */
  id: string;
  title: string;
  runs: "agent" | "command";
  brief: string;
  command: string;
  needs: number[];
  /** The ids of needed tasks that are not in this form. */
  outside: string[];
  options: TaskOptions;
  stored: TaskSpec | null;
};

export type TaskOptions = Omit<TaskSpec, "id" | "title" | "brief" | "command" | "needs">;
export type PieceForm = { tasks: TaskForm[] };

const NO_OPTIONS: TaskOptions = {
  agent: null,
  model: null,
  gate: null,
  task_timeout: null,
  area: null,
  touches: [],
  done: false,
  may_be_empty: null,
};

export function withNewTask(form: PieceForm): PieceForm {
  const key = form.tasks.reduce((highest, task) => Math.max(highest, task.key), -1) + 1;
  const blank = { id: "", title: "", brief: "", command: "", needs: [], outside: [], stored: null };
  return { tasks: [...form.tasks, { key, runs: "agent", options: NO_OPTIONS, ...blank }] };
}

export function withoutTask(form: PieceForm, key: number): PieceForm {
  const tasks = form.tasks.filter((task) => task.key !== key);
  return { tasks: tasks.map((task) => withNeed(task, key, false)) };
}

export function withNeed(task: TaskForm, key: number, needed: boolean): TaskForm {
  return { ...task, needs: toggled(task.needs, key, needed) };
}

export function toggled<T>(items: T[], item: T, included: boolean): T[] {
  const others = items.filter((other) => other !== item);
  return included ? [...others, item] : others;
}

export function formOf(spec: Pick<PieceSpec, "tasks">): PieceForm {
  const keys = new Map(spec.tasks.map((task, key) => [task.id, key]));
  const tasks = spec.tasks.map((stored, key): TaskForm => {
    const { id, title, brief, command, needs, ...options } = stored;
    // A task that is still blank has no id of its own yet.
    return {
      key,
      id: title === null && id === `task-${key + 1}` && !command && !brief ? "" : id,
      title: title ?? "",
      runs: command === null ? "agent" : "command",
      brief: brief ?? "",
      command: command ?? "",
      needs: needs.flatMap((need) => keys.get(need) ?? []),
      outside: needs.filter((need) => !keys.has(need)),
      options,
      stored,
    };
  });
  return { tasks };
}

/** Empty if the text has no words. */
function slugOf(text: string): string {
  const words = text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...words.slice(0, 5).join("-")].slice(0, 40).join("");
}

/** `stem`, or else the first of `stem-2`, `stem-3`… that is free. */
function unused(stem: string, taken: ReadonlySet<string>): string {
  let name = stem;
  for (let copy = 2; taken.has(name); copy++) name = `${stem}-${copy}`;
  return name;
}

/** Maps each task's key to its id, which is either the one given or one derived from its title. */
export function idsOf(tasks: TaskForm[], others: string[] = []): Map<number, string> {
  const taken = new Set([...others, ...tasks.map((task) => task.id)]);
  const derive = (title: string, position: number) => {
    const id = unused(slugOf(title) || `task-${position}`, taken);
    taken.add(id);
    return id;
  };
  return new Map(tasks.map((task, index) => [task.key, task.id || derive(task.title, index + 1)]));
}

export function tasksOf(form: PieceForm, others: string[] = []): TaskSpec[] {
  const ids = idsOf(form.tasks, others);
  return form.tasks.map((task) => {
    const isCommand = task.runs === "command";
    const hadBoth = Boolean(task.stored?.command && task.stored.brief);
    return {
      ...task.options,
      id: ids.get(task.key) ?? "",
      title: task.title.trim() || null,
      brief: isCommand && !hadBoth ? null : task.brief,
      command: isCommand ? task.command : null,
      needs: [...task.outside, ...task.needs.flatMap((key) => ids.get(key) ?? [])],
      touches: task.options.touches.map((glob) => glob.trim()).filter(Boolean),
    };
  });
}
