import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { FormDialog } from "../components/FormDialog";
import { Loaded } from "../components/Loaded";
import { formOf, idsOf, type PieceForm, tasksOf, withNewTask } from "../editor/form";
import { TaskFields } from "../editor/TaskFields";
import { specQuery } from "../engine/queries";
import type { PieceSpec } from "../shell";
import { openPlan, proposalsOf } from "../text/sprints";
import type { TaskRef } from "../text/tasks";
import type { PieceDialogProps } from "./props";

type Props = PieceDialogProps & { task?: TaskRef };

/** Edits a pending or proposed task. Without `task`, it adds one. */
export function TaskDialog(props: Props) {
  const spec = useQuery(specQuery(props.piece.id));
  if (spec.data) return <Fields {...props} spec={spec.data} />;
  return (
    spec.isError && (
      <FormDialog title="The tasks could not be read" onClose={props.onClose}>
        <Loaded query={spec} what="the tasks">
          {() => null}
        </Loaded>
      </FormDialog>
    )
  );
}

function Fields({ piece, task, actions, onClose, spec }: Props & { spec: PieceSpec }) {
  const [form, setForm] = useState<PieceForm>(() => {
    const tasks = [...spec.tasks, ...proposalsOf(piece).map((proposal) => proposal.task)];
    return task ? formOf({ ...spec, tasks }) : withNewTask(formOf({ ...spec, tasks }));
  });
  const at = form.tasks.findIndex(({ stored }) => stored?.id === task?.id);
  const [typed, written] = [form.tasks[at], tasksOf(form)[at]];
  if (!typed || !written) return null;
  const run = () =>
    actions.editTasks({ edit: task ? "replace" : "add", task: written }).then(onClose);
  const starts =
    piece.state === "draft"
      ? "Nothing runs yet."
      : openPlan(piece)
        ? "It joins the plan that waits for your approval."
        : "It starts once the tasks that it needs have landed and a slot is free.";
  return (
    <FormDialog
      title={task ? `Edit Task ${task.position}` : "Add a Task"}
      text={task ? "A task can be changed until it starts." : starts}
      submit={{ label: task ? "Save Task" : "Add Task", run }}
      onClose={onClose}
    >
      <TaskFields
        task={typed}
        position={at + 1}
        tasks={form.tasks}
        ids={idsOf(form.tasks)}
        takesFocus={false}
        onChange={(next) => setForm({ ...form, tasks: form.tasks.with(at, next) })}
      />
    </FormDialog>
  );
}
