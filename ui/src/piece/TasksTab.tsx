import { useState } from "react";
import { Button } from "../components/Button";
import { Select } from "../components/Dropdown";
import { Empty } from "../components/Loaded";
import { StateIcon } from "../components/State";
import { VirtualList } from "../components/VirtualList";
import type { TaskView } from "../shell";
import { capitalized } from "../text/format";
import { lastOpinion, type Proposal, proposalsOf } from "../text/sprints";
import { countByState, recovered, taskName } from "../text/tasks";
import { usePieceContext } from "./context";
import { TaskFigures, TaskStatus } from "./TaskParts";

function searched(task: TaskView | Proposal): string {
  const more = "state" in task ? [task.failure?.label, task.area] : ["proposed"];
  return [taskName(task), task.id, ...more].join(" ").toLowerCase();
}

export function TasksTab() {
  const { piece, selected, select } = usePieceContext();
  const [text, setText] = useState("");
  const [state, setState] = useState("");
  const states = countByState(piece.tasks);
  const wanted = text.trim().toLowerCase();
  const tasks = [...piece.tasks, ...proposalsOf(piece)].filter(
    (task) =>
      (!state || ("state" in task && task.state === state)) &&
      (!wanted || searched(task).includes(wanted)),
  );
  const clear = () => {
    setText("");
    setState("");
  };
  return (
    <div className="screen">
      <div className="row toolbar">
        <input
          aria-label="Filter tasks"
          placeholder="Filter by title, id, area or cause"
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <Select aria-label="State" value={state} onChange={(event) => setState(event.target.value)}>
          <option value="">All states ({piece.tasks.length})</option>
          {states.map((one) => (
            <option key={one.state} value={one.state}>
              {capitalized(one.state)} ({one.total})
            </option>
          ))}
          {state && !states.some((one) => one.state === state) && (
            <option value={state}>{capitalized(state)} (0)</option>
          )}
        </Select>
      </div>
      {tasks.length === 0 ? (
        <Empty title="No task matches">
          <Button onClick={clear}>Clear the Filter</Button>
        </Empty>
      ) : (
        <VirtualList label="Tasks" items={tasks} keyOf={(task) => task.id} rowHeight={38}>
          {(task) => (
            <Button
              variant="quiet"
              className="task-row"
              aria-current={task.id === selected}
              onClick={() => select(task.id)}
            >
              {"state" in task ? <Cells task={task} /> : <ProposedCells task={task} />}
            </Button>
          )}
        </VirtualList>
      )}
    </div>
  );
}

function Cells({ task }: { task: TaskView }) {
  return (
    <>
      <StateIcon state={task.state} />
      <span className="clip" title={task.title}>
        {taskName(task)}
      </span>
      <small className={`clip ${task.state === "failed" ? "bad" : "dim"}`}>
        <TaskStatus task={task} />
        {task.state === "waiting" && task.stage && ` · ${task.stage}`}
        {task.stalled && <span className="wait"> · silent</span>}
        {task.warning && <span className="wait"> · may be going in circles</span>}
        {lastOpinion(task)?.outcome === "degraded" && (
          <span className="wait"> · review degraded</span>
        )}
        {task.recoveries.length > 0 && ` · ${recovered(task)}`}
      </small>
      <small className="dim clip figures">
        <TaskFigures task={task} />
      </small>
    </>
  );
}

function ProposedCells({ task }: { task: Proposal }) {
  return (
    <>
      <StateIcon state="draft" label="proposed" />
      <span className="clip" title={task.title}>
        {taskName(task)}
      </span>
      <small className="go">Proposed</small>
      <span />
    </>
  );
}
