import { expect, test } from "vitest";
import type { TaskSpec } from "../shell";
import { formOf, type PieceForm, tasksOf, withNewTask, withoutTask } from "./form";

const WRITER: TaskSpec = {
  id: "writer",
  title: null,
  brief: "Write it.\n",
  command: null,
  needs: [],
  agent: "claude",
  model: "opus",
  gate: "",
  area: "export",
  touches: ["src/**"],
  done: true,
  may_be_empty: false,
  task_timeout: "90m",
};
const blankForm = () => withNewTask({ tasks: [] });
const SPEC = {
  tasks: [
    WRITER,
    { ...WRITER, id: "docs", title: "Docs", command: "make docs", needs: ["writer"] },
  ],
};

function titled(form: PieceForm, ...titles: string[]) {
  const longer = titles.reduce(withNewTask, form);
  const tasks = longer.tasks.map((task, index) => ({
    ...task,
    title: titles[index - form.tasks.length] ?? task.title,
  }));
  return tasksOf({ ...longer, tasks }).map((task) => task.id);
}

test("a draft that is opened and saved is unchanged", () => {
  expect(tasksOf(formOf(SPEC))).toEqual(SPEC.tasks);
});

test("ids come from titles, in any script, and never collide", () => {
  expect(titled(blankForm(), "CSV writer!", "csv  writer", "日付の形式", "$(…)")).toEqual([
    "task-1",
    "csv-writer",
    "csv-writer-2",
    "日付の形式",
    "task-5",
  ]);
  expect(titled(formOf(SPEC), "Writer")).toEqual(["writer", "docs", "writer-2"]);
});

test("removing a task removes the needs on it", () => {
  expect(tasksOf(withoutTask(formOf(SPEC), 0))).toMatchObject([{ id: "docs", needs: [] }]);
});

test("only the text of the chosen kind is saved", () => {
  const form = blankForm();
  const saved = (runs: "agent" | "command") => {
    const tasks = form.tasks.map((task) => ({ ...task, runs, brief: "b", command: "c" }));
    return tasksOf({ ...form, tasks })[0];
  };
  expect(saved("agent")).toMatchObject({ brief: "b", command: null });
  expect(saved("command")).toMatchObject({ brief: null, command: "c" });
});

test("a new id carries the needs on it along", () => {
  const tasks = formOf(SPEC).tasks.map((task) => ({ ...task, id: `my-${task.id}` }));
  expect(tasksOf({ tasks })[1]).toMatchObject({ id: "my-docs", needs: ["my-writer"] });
});

test("needs on tasks outside the form are kept, and their ids are not taken", () => {
  const form = withNewTask(formOf({ tasks: [{ ...WRITER, needs: ["task-2"] }] }));
  expect(tasksOf(form, ["task-2"])).toMatchObject([{ needs: ["task-2"] }, { id: "task-2-2" }]);
});
