import { Plus } from "lucide-react";
import { useState } from "react";
import type { Go } from "../app/place";
import { Button } from "../components/Button";
import { useKept } from "../components/useKept";
import type { PieceId, PieceSpec, ProjectView } from "../shell";
import { count } from "../text/format";
import { blankForm, formOf, idsOf, specOf, type TaskForm, withNewTask, withoutTask } from "./form";
import { SaveBar } from "./SaveBar";
import { TaskFields } from "./TaskFields";

/** A draft from a file may hold thousands of tasks. */
const TASKS_AT_A_TIME = 100;

type Props = { project: ProjectView; stored: { id: PieceId; spec: PieceSpec } | null; go: Go };

export function ByHand({ project, stored, go }: Props) {
  const [form, setForm, forget] = useKept(`form/${project.id}/${stored?.id}`, () =>
    stored ? formOf(stored.spec) : blankForm(),
  );
  const [most, setMost] = useState(TASKS_AT_A_TIME);
  const [added, setAdded] = useState(false);
  const ids = idsOf(form.tasks);
  const bind = (field: "name" | "goal" | "base") => ({
    value: form[field],
    onChange: (event: { target: { value: string } }) =>
      setForm({ ...form, [field]: event.target.value }),
  });
  const replace = (next: TaskForm) =>
    setForm({ ...form, tasks: form.tasks.map((task) => (task.key === next.key ? next : task)) });
  const add = () => {
    setForm(withNewTask(form));
    setMost(most + 1);
    setAdded(true);
  };
  const leave = (piece: PieceId) => {
    forget();
    go({ view: "piece", piece });
  };
  const draft = () => ({
    project: project.id,
    spec: specOf(form, stored?.spec.flow ?? {}),
    replace: stored?.id ?? null,
  });
  return (
    <>
      <div className="scroller">
        <div className="page">
          <div className="pair">
            <label className="field">
              <span>Name</span>
              <input placeholder="csv-export" spellCheck={false} {...bind("name")} />
            </label>
            <label className="field">
              <span>Base</span>
              <input placeholder="The current branch" spellCheck={false} {...bind("base")} />
            </label>
          </div>
          <label className="field">
            <span>Goal</span>
            <textarea
              rows={2}
              placeholder="What the piece is for. Every agent reads it."
              {...bind("goal")}
            />
          </label>
          <h3>Tasks</h3>
          {form.tasks.slice(0, most).map((task, index) => (
            <TaskFields
              key={task.key}
              task={task}
              position={index + 1}
              tasks={form.tasks}
              ids={ids}
              takesFocus={added && index === form.tasks.length - 1}
              onChange={replace}
              onRemove={() => setForm(withoutTask(form, task.key))}
            />
          ))}
          <div>
            {form.tasks.length > most ? (
              <Button onClick={() => setMost(most + TASKS_AT_A_TIME)}>
                Show More ({count(form.tasks.length - most, "task")} left)
              </Button>
            ) : (
              <Button onClick={add}>
                <Plus size={13} />
                Add Task
              </Button>
            )}
          </div>
        </div>
      </div>
      <SaveBar draft={draft} onSaved={leave}>
        {stored && <Button onClick={() => leave(stored.id)}>Cancel</Button>}
      </SaveBar>
    </>
  );
}
