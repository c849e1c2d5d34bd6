import { Sentence } from "../components/Banner";
import { Button } from "../components/Button";
import { Chip, StateIcon, toneOf } from "../components/State";
import { useShown } from "../piece/context";
import {
  OpenAgentView,
  PreviousAttempts,
  TaskActions,
  TaskFigures,
  TaskStatus,
} from "../piece/TaskParts";
import type { TaskView } from "../shell";
import { isLive, needsPerson, stateWords, taskName, workKept } from "../text/tasks";

export function TaskCard({ task }: { task: TaskView }) {
  const { selected, select } = useShown();
  const open = needsPerson(task);
  return (
    <article
      className={`card nopan card-${task.state} ${open ? "card-open" : ""}`}
      aria-label={taskName(task)}
      aria-current={task.id === selected}
    >
      <div className="row top">
        <StateIcon state={task.state} />
        <Button
          look="quiet"
          className="card-title"
          title={task.title}
          onClick={() => select(task.id)}
        >
          <span className="clamp">{taskName(task)}</span>
        </Button>
        {open && task.attempts.length > 0 && (
          <small className="dim end">
            attempt {task.attempts.length} · <TaskFigures task={{ ...task, retries: 0 }} />
          </small>
        )}
      </div>
      {open ? <Trouble task={task} /> : <Progress task={task} />}
    </article>
  );
}

function Trouble({ task }: { task: TaskView }) {
  const { failure } = task;
  const label = failure ? failure.label : stateWords(task);
  const kept = workKept(task.attempts.at(-1));
  return (
    <>
      <p className="clamp prose reason" title={failure?.reason}>
        <Sentence
          text={failure?.reason ?? task.stage ?? "It stays as it is until you choose a way on."}
        />
      </p>
      {(label || kept) && (
        <div className="row">
          {label && <Chip tone={toneOf(task.state)}>{label}</Chip>}
          <small className="dim">{kept}</small>
        </div>
      )}
      <TaskActions task={task} />
      {task.attempts.length > 0 && (
        <div className="row links">
          <OpenAgentView task={task} />
          <PreviousAttempts task={task} />
        </div>
      )}
    </>
  );
}

function Progress({ task }: { task: TaskView }) {
  const isWaiting = task.state === "waiting";
  if (!isLive(task) && !isWaiting) {
    return (
      <small className="dim clamp">
        <TaskStatus task={task} />
        {task.state === "done" && task.attempts.length > 0 && (
          <>
            {" · "}
            <TaskFigures task={task} />
          </>
        )}
      </small>
    );
  }
  return (
    <>
      {isWaiting && task.failure && (
        <small className="clip" title={task.failure.reason}>
          {task.failure.label ?? task.failure.reason}
        </small>
      )}
      <small className={isWaiting ? "wait" : "clip"}>
        <TaskStatus task={task} />
      </small>
      <small className="dim">
        <TaskFigures task={task} />
      </small>
      <div>
        <OpenAgentView task={task} />
      </div>
    </>
  );
}
