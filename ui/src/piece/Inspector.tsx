import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { Sentence } from "../components/Banner";
import { Button } from "../components/Button";
import { Files } from "../components/Files";
import { Loaded } from "../components/Loaded";
import { changesQuery, dependentsQuery } from "../engine/queries";
import { type AttemptView, POLICY_LABELS, type TaskView } from "../shell";
import { needsPerson, taskName, tasksWithIds } from "../text/tasks";
import { useShown } from "./context";
import { AttemptLine, OpenAgentView, placeOf, TaskActions } from "./TaskParts";

const MOST_LISTED = 12;

export function Inspector() {
  const { piece, selected } = useShown();
  const task = piece.tasks.find(({ id }) => id === selected);
  return (
    <aside key={task?.id} className="inspector" aria-label="Inspector">
      {task ? (
        <TaskDetails task={task} />
      ) : (
        <>
          <h2>{piece.name}</h2>
          {piece.goal && <p className="dim prose">{piece.goal}</p>}
          <p className="dim">Select a task to see its brief, attempts and work.</p>
        </>
      )}
      <PieceFacts />
    </aside>
  );
}

function TaskDetails({ task }: { task: TaskView }) {
  const { piece, select, openAgent } = useShown();
  const snapshotted = task.attempts.findLast((attempt) => attempt.snapshot);
  return (
    <>
      <div className="row top">
        <h2>{taskName(task)}</h2>
        <Button
          look="quiet"
          className="end icon"
          aria-label="Deselect"
          onClick={() => select(null)}
        >
          <X size={14} />
        </Button>
      </div>
      <p className={`dim prose brief ${task.command ? "mono" : ""}`}>
        {task.command ?? task.brief}
      </p>
      <TaskActions task={task} withFresh />
      <OpenAgentView task={task} />
      {task.failure && (
        <>
          <h3>Cause</h3>
          <p className="prose brief">
            <Sentence text={task.failure.reason} />
          </p>
        </>
      )}
      {task.attempts.length > 0 && <h3>Attempts</h3>}
      {task.attempts.toReversed().map((attempt) => (
        <Button
          key={attempt.number}
          look="quiet"
          className="line"
          onClick={() => openAgent(placeOf(task, attempt))}
        >
          <AttemptLine task={task} attempt={attempt} />
        </Button>
      ))}
      {snapshotted && <WorkKept task={task} attempt={snapshotted} />}
      <Related heading="Needs" tasks={tasksWithIds(piece.tasks, task.needs)} />
      {needsPerson(task) && <HoldsUp task={task} />}
    </>
  );
}

function WorkKept({ task, attempt }: { task: TaskView; attempt: AttemptView }) {
  const { piece } = useShown();
  const changes = useQuery(changesQuery(piece.id, task.id, attempt.number, attempt));
  return (
    <>
      <h3>{task.state === "done" ? "Work done" : "Work kept"}</h3>
      <Loaded query={changes} what="the changes">
        {(files) =>
          files.length > 0 ? (
            <Files files={files} most={MOST_LISTED} />
          ) : (
            <p className="dim">No file was changed.</p>
          )
        }
      </Loaded>
    </>
  );
}

function HoldsUp({ task }: { task: TaskView }) {
  const { piece } = useShown();
  const dependents = useQuery(dependentsQuery(piece.id, task.id)).data ?? [];
  return <Related heading="Holds up" tasks={tasksWithIds(piece.tasks, dependents)} />;
}

function Related({ heading, tasks }: { heading: string; tasks: TaskView[] }) {
  const { select } = useShown();
  if (tasks.length === 0) return null;
  return (
    <>
      <h3>{heading}</h3>
      {tasks.slice(0, MOST_LISTED).map((task) => (
        <Button key={task.id} look="quiet" className="line" onClick={() => select(task.id)}>
          <span className="clip">{taskName(task)}</span>
        </Button>
      ))}
      {tasks.length > MOST_LISTED && (
        <small className="dim">and {tasks.length - MOST_LISTED} more</small>
      )}
    </>
  );
}

function PieceFacts() {
  const { piece, configure } = useShown();
  return (
    <>
      <h3>Piece</h3>
      <dl className="facts">
        <div>
          <dt>On failure</dt>
          <dd>
            {POLICY_LABELS[piece.on_failure]}
            {piece.on_failure === "auto-retry" && `, up to ${piece.max_retries}`}
          </dd>
        </div>
        <div>
          <dt>Gate</dt>
          <dd>{piece.gate === null ? "None" : <code>{piece.gate}</code>}</dd>
        </div>
        {(piece.billing || piece.scripted) && (
          <div>
            <dt>Billing</dt>
            <dd>{piece.billing ?? "None: it is scripted"}</dd>
          </div>
        )}
      </dl>
      <Button className="wide" onClick={() => configure("on_failure")}>
        Configure Piece
      </Button>
    </>
  );
}
