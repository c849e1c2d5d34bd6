import { useQuery } from "@tanstack/react-query";
import { Paragraph } from "../components/Banner";
import { Button } from "../components/Button";
import { Files } from "../components/Files";
import { Loaded } from "../components/Loaded";
import { lazyComponent } from "../components/lazyComponent";
import { changesQuery, dependentsQuery } from "../engine/queries";
import { type AttemptView, desktop, type TaskView } from "../shell";
import { capitalized } from "../text/format";
import { decisionsOf, isLive, needsUser, taskName, tasksWithIds } from "../text/tasks";
import { usePieceContext } from "./context";
import { InspectorTitle, MAX_LISTED, Related } from "./InspectorParts";
import { Snapshots } from "./Snapshots";
import { AllActions } from "./TaskMenus";
import { Notes, RecoveryNotes, WarningSigns } from "./TaskNotes";
import { AttemptLine, attemptRoute, OpenAgentView, RestoreLink, TaskStatus } from "./TaskParts";
import { Reviews } from "./TaskReviews";

const Markdown = lazyComponent(async () => (await import("../components/Markdown")).Markdown, null);

export function TaskDetails({ task }: { task: TaskView }) {
  const { piece, openAgent } = usePieceContext();
  const snapshotted = task.attempts.findLast((attempt) => attempt.snapshot);
  return (
    <>
      <InspectorTitle>{taskName(task)}</InspectorTitle>
      <p className={`dim prose brief ${task.command ? "mono" : ""}`}>
        {task.command ?? task.brief}
      </p>
      <AllActions task={task} />
      <div className="row buttons links">
        <OpenAgentView task={task} />
        <OpenWorktree task={task} />
      </div>
      <CurrentStatus task={task} />
      {task.failure && (
        <>
          <h3>Cause</h3>
          <Paragraph className="prose brief" text={task.failure.reason} />
        </>
      )}
      <Reviews task={task} />
      <Notes heading="Inbox" notes={task.inbox} />
      <Recoveries task={task} />
      <Notes heading="Decisions" notes={decisionsOf(task)} />
      <Handoffs task={task} />
      {task.attempts.length > 0 && <h3>Attempts</h3>}
      {task.attempts.toReversed().map((attempt) => (
        <Button
          key={attempt.number}
          variant="quiet"
          className="line"
          onClick={() => openAgent(attemptRoute(task, attempt))}
        >
          <AttemptLine task={task} attempt={attempt} />
        </Button>
      ))}
      {task.commit && <Changes heading="Work done" task={task} attempt={null} />}
      {task.state !== "done" && snapshotted && !snapshotted.landed && (
        <Changes heading="Work kept" task={task} attempt={snapshotted} />
      )}
      {task.attempts.length > 0 && <Snapshots task={task} />}
      <Related heading="Needs" tasks={tasksWithIds(piece.tasks, task.needs)} />
      {needsUser(task) && <HoldsUp task={task} />}
      <Related heading="Proposed by" tasks={piece.tasks.filter(({ id }) => id === task.parent)} />
      <Related heading="Proposed" tasks={piece.tasks.filter(({ parent }) => parent === task.id)} />
    </>
  );
}

function OpenWorktree({ task }: { task: TaskView }) {
  const { piece, actions } = usePieceContext();
  if (!task.worktree || !desktop) return null;
  const { openInEditor, openInTerminal } = desktop;
  return (
    <>
      <Button
        variant="link"
        title={task.worktree}
        onClick={() => actions.send(() => openInEditor(piece.id, task.id))}
      >
        Open in Editor
      </Button>
      <Button
        variant="link"
        title={task.worktree}
        onClick={() => actions.send(() => openInTerminal(piece.id, task.id))}
      >
        Open in Terminal
      </Button>
    </>
  );
}

function CurrentStatus({ task }: { task: TaskView }) {
  const isMoving = isLive(task) || task.state === "waiting";
  if (!task.frontier && !task.mishap) return null;
  return (
    <>
      <h3>Now</h3>
      <div className="status-block">
        {isMoving && (
          <p>
            <TaskStatus task={task} />
          </p>
        )}
        <p className={isMoving ? "dim" : ""}>
          {task.frontier}
          {task.acknowledged && ". You have acknowledged it"}
        </p>
        <WarningSigns task={task} />
        <RecoveryNotes task={task} />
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

/** With no attempt, it lists what the task has landed. */
function Changes({
  heading,
  task,
  attempt,
}: {
  heading: string;
  task: TaskView;
  attempt: AttemptView | null;
}) {
  const { piece } = usePieceContext();
  const changes = useQuery(
    changesQuery(piece.id, task.id, attempt?.number ?? null, attempt ?? task.commit),
  );
  return (
    <>
      <h3>{heading}</h3>
      <Loaded query={changes} what="the changes">
        {(files) =>
          files.length > 0 ? (
            <Files files={files} most={MAX_LISTED} />
          ) : (
            <p className="dim">No file was changed.</p>
          )
        }
      </Loaded>
      {attempt && <RestoreLink task={task} attempt={attempt} />}
    </>
  );
}

function HoldsUp({ task }: { task: TaskView }) {
  const { piece } = usePieceContext();
  const dependents = useQuery(dependentsQuery(piece.id, task.id)).data ?? [];
  return <Related heading="Holds up" tasks={tasksWithIds(piece.tasks, dependents)} />;
}
