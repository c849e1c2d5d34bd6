import { Plus, Undo2 } from "lucide-react";
import { useState } from "react";
import { Banner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Empty } from "../components/Loaded";
import type { TaskSpec } from "../shell";
import {
  formOf,
  idsOf,
  type PieceForm,
  type TaskForm,
  tasksOf,
  withNeed,
  withNewTask,
  withoutTask,
} from "./form";
import { excerpt, type PlannedTask } from "./PlanCard";
import { type Need, PlanGraph } from "./PlanGraph";
import { TaskFields } from "./TaskFields";
import { FAULT_LABELS, useFaults } from "./useFaults";
import "./editor.css";

type Props = {
  tasks: TaskSpec[];
  onChange: (tasks: TaskSpec[]) => void;
  /** The ids of existing tasks. The edited tasks may need them, and are numbered after them. */
  others?: string[];
};

const textOf = (task: TaskForm) => (task.runs === "command" ? task.command : task.brief);

export function GraphEditor({ tasks, onChange, others = [] }: Props) {
  // The form is cached because it holds more than the tasks do, such as which ids still follow
  // their titles.
  const [cached, setCached] = useState(() => ({ tasks, form: formOf({ tasks }) }));
  const isCacheCurrent =
    cached.tasks === tasks || JSON.stringify(cached.tasks) === JSON.stringify(tasks);
  const form = isCacheCurrent ? cached.form : formOf({ tasks });
  const [chosen, choose] = useState({ key: 0, isNew: false });
  const [beforeRemoval, setBeforeRemoval] = useState<PieceForm | null>(null);
  const faults = useFaults(tasks, others);

  const ids = idsOf(form.tasks, others);
  const at = Math.max(
    0,
    form.tasks.findIndex(({ key }) => key === chosen.key),
  );
  const task = form.tasks[at];
  // A cycle is shown whichever task is selected. A blank task's fault is not, since its card
  // already says so.
  const own = task && textOf(task).trim() ? faults.get(at) : undefined;
  const fault = own ?? [...faults.values()].find(({ key }) => key === "needs");

  const change = (next: PieceForm, undone: PieceForm | null = null) => {
    const written = tasksOf(next, others);
    setCached({ tasks: written, form: next });
    setBeforeRemoval(undone);
    onChange(written);
  };
  const select = (key: number | string) => choose({ key: Number(key), isNew: false });
  const add = () => {
    const next = withNewTask(form);
    change(next);
    choose({ key: next.tasks.at(-1)?.key ?? 0, isNew: true });
  };
  const remove = (key: number) => {
    change(withoutTask(form, key), form);
    select((form.tasks[at + 1] ?? form.tasks[at - 1])?.key ?? 0);
  };
  const rewire = (removed: Need | null, added: Need | null) => {
    const set = (each: TaskForm, need: Need | null, needed: boolean) =>
      need?.target === String(each.key) ? withNeed(each, Number(need.source), needed) : each;
    const rewired = form.tasks.map((each) => set(set(each, removed, false), added, true));
    change({ tasks: rewired }, removed && form);
    if (added) select(added.target);
  };
  const planned = form.tasks.map((each, index): PlannedTask => {
    const [title, isCommand] = [each.title || (ids.get(each.key) ?? ""), each.runs === "command"];
    const text = textOf(each);
    const missing = isCommand ? "No command yet" : "No brief yet";
    const key = faults.get(index)?.key;
    return {
      id: String(each.key),
      position: others.length + index + 1,
      title,
      text: text.trim() ? (isCommand ? text : excerpt(title, text)) : missing,
      isCommand,
      done: each.options.done,
      needs: each.needs.map(String),
      fault: text.trim() ? key && (FAULT_LABELS[key] ?? `Check its ${key}`) : undefined,
    };
  });

  return (
    <div className="plan">
      <div className="screen">
        <div className="row toolbar">
          <Button onClick={add}>
            <Plus size={13} />
            Add Task
          </Button>
          {beforeRemoval && (
            <Button onClick={() => change(beforeRemoval)}>
              <Undo2 size={13} />
              Undo
            </Button>
          )}
          {form.tasks.length > 1 && (
            <small className="dim clip">Drag a right dot to the task that follows.</small>
          )}
        </div>
        {task ? (
          <PlanGraph
            tasks={planned}
            selected={String(task.key)}
            onSelect={select}
            onRewire={rewire}
          />
        ) : (
          <Empty title="No tasks yet">
            <p>Add a task for each part of the work that can be checked by itself.</p>
          </Empty>
        )}
      </div>
      {task && (
        <div className="plan-side">
          <TaskFields
            key={task.key}
            task={task}
            position={others.length + at + 1}
            tasks={form.tasks}
            ids={ids}
            others={others}
            renames
            takesFocus={chosen.isNew}
            onChange={(next) => change({ tasks: form.tasks.with(at, next) })}
            onRemove={() => remove(task.key)}
          />
          {fault && (
            <Banner tone="wait" title={<TextWithCode text={fault.refusal.message} />}>
              <TextWithCode text={fault.refusal.hint ?? ""} />
            </Banner>
          )}
        </div>
      )}
    </div>
  );
}
