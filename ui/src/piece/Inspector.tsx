import { useQuery } from "@tanstack/react-query";
import { X } from "lucide-react";
import { Sentence } from "../components/Banner";
import { Button } from "../components/Button";
import { Files } from "../components/Files";
import { Loaded } from "../components/Loaded";
import { Markdown } from "../components/Markdown";
import { changesQuery, dependentsQuery } from "../engine/queries";
import type { AttemptView, TaskView } from "../shell";
import { capitalized } from "../text/format";
import { decisionsOf, isLive, needsPerson, taskName, tasksWithIds } from "../text/tasks";
import { useShown } from "./context";
import { PieceFacts } from "./PieceFacts";
import { AllActions } from "./TaskActions";
import { Aside, Notes, Signs } from "./TaskNotes";
import { AttemptLine, OpenAgentView, placeOf, RestoreLink, TaskStatus } from "./TaskParts";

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
      <AllActions task={task} />
      <OpenAgentView task={task} />
      <Standing task={task} />
      {task.failure && (
        <>
          <h3>Cause</h3>
          <p className="prose brief">
            <Sentence text={task.failure.reason} />
          </p>
        </>
      )}
      <Notes heading="Inbox" notes={task.inbox} />
      <Recoveries task={task} />
      <Notes heading="Decisions" notes={decisionsOf(task)} />
      <Handoffs task={task} />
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

function Standing({ task }: { task: TaskView }) {
  const isMoving = isLive(task) || task.state === "waiting";
  if (!task.frontier && !task.mishap) return null;
  return (
    <>
      <h3>Now</h3>
      <div className="standing">
        {isMoving && (
          <p>
            <TaskStatus task={task} />
          </p>
        )}
        <p className={isMoving ? "dim" : ""}>
          {task.frontier}
          {task.acknowledged && ". You have acknowledged it"}
        </p>
        <Signs task={task} />
        <Aside task={task} />
      </div>
    </>
  );
}

function Recoveries({ task }: { task: TaskView }) {
  if (task.recoveries.length === 0) return null;
  return (
    <>
      <h3>Automatic recoveries</h3>
      {task.recoveries.map(({ kind, label, count, limit }) => (
        <div key={kind} className="row top file">
          {capitalized(label)}
          <small className="dim end figures">
            {limit === null ? `×${count}` : `${count} of ${limit}`}
          </small>
        </div>
      ))}
    </>
  );
}

/** Newest first, with the older ones folded. */
function Handoffs({ task }: { task: TaskView }) {
  const noted = task.attempts.filter((attempt) => attempt.handoff).toReversed();
  if (noted.length === 0) return null;
  return (
    <>
      <h3>Handoff notes</h3>
      {noted.map(({ number, handoff }, index) => (
        <details key={number} className="handoff" open={index === 0}>
          <summary className="dim">From attempt {number}</summary>
          <Markdown text={handoff ?? ""} />
        </details>
      ))}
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
      <RestoreLink task={task} attempt={attempt} />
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
