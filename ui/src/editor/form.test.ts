import { expect, test } from "vitest";
import type { PieceSpec, TaskSpec } from "../shell";
import { blankForm, formOf, type PieceForm, specOf, withNewTask, withoutTask } from "./form";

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
};
const SPEC: PieceSpec = {
  name: "csv",
  goal: null,
  base: "develop",
  flow: { gate: "make test", max_retries: 3 },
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
  return specOf({ ...longer, tasks }, {}).tasks.map((task) => task.id);
}

test("a draft that is opened and saved keeps all that the form does not show", () => {
  expect(specOf(formOf(SPEC), SPEC.flow)).toEqual(SPEC);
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
  expect(specOf(withoutTask(formOf(SPEC), 0), {}).tasks).toMatchObject([{ id: "docs", needs: [] }]);
});

test("only the text of the chosen kind is saved", () => {
  const form = blankForm();
  const saved = (runs: "agent" | "command") => {
    const tasks = form.tasks.map((task) => ({ ...task, runs, brief: "b", command: "c" }));
    return specOf({ ...form, tasks }, {}).tasks[0];
  };
  expect(saved("agent")).toMatchObject({ brief: "b", command: null });
  expect(saved("command")).toMatchObject({ brief: null, command: "c" });
});
