import { useQuery } from "@tanstack/react-query";
import { Banner, Sentence } from "../components/Banner";
import { Files, LineCounts, totalLines } from "../components/Files";
import { Empty, Loaded } from "../components/Loaded";
import { Chip, StateIcon } from "../components/State";
import { changesQuery } from "../engine/queries";
import type { PieceView, TaskView } from "../shell";
import { count, spending } from "../text/format";
import { decisionsOf, inState, recovered, stateWords, taskName } from "../text/tasks";
import { useShown } from "./context";
import { ActionButtons } from "./TaskActions";
import { OpenAgentView } from "./TaskParts";

const MOST_TASKS = 200;
const MOST_FILES = 500;

const isHole = (task: TaskView) =>
  task.state === "failed" || task.state === "skipped" || task.accepted_by_hand;

export function ReviewTab() {
  const { piece } = useShown();
  if (piece.state === "draft") {
    return (
      <Empty title="Nothing to review yet">
        <p>Start the piece. What lands on its branch will show here.</p>
      </Empty>
    );
  }
  const holes = piece.tasks.filter(isHole);
  const done = inState(piece.tasks, "done");
  return (
    <div className="scroller">
      <div className="page review">
        <Verdict piece={piece} holes={holes.length} />
        <dl className="tiles">
          <div>
            <dt>Branch</dt>
            <dd>
              <code>{piece.branch}</code>
            </dd>
          </div>
          <div>
            <dt>Tasks done</dt>
            <dd>{`${done.length} of ${piece.tasks.length}`}</dd>
          </div>
          <div>
            <dt>Cost, as an estimate</dt>
            <dd>{spending(piece.cost_usd, piece.budget_usd) ?? "$0.00"}</dd>
          </div>
        </dl>
        <Outcomes heading="Holes" tasks={holes} />
        <Decisions tasks={piece.tasks} />
        <Changed piece={piece} />
        <Outcomes heading="Done" tasks={done.filter((task) => !isHole(task))} />
      </div>
    </div>
  );
}

function Verdict({ piece, holes }: { piece: PieceView; holes: number }) {
  if (piece.state === "done") return <Banner tone="ok" title="Its branch has been merged" />;
  if (piece.state !== "review") {
    return (
      <Banner tone="dim" title="Not ready for review yet">
        This is what has landed so far. The piece reaches Review once every task is settled.
      </Banner>
    );
  }
  return (
    <Banner
      tone={holes === 0 ? "ok" : "go"}
      title={holes === 0 ? "Ready for review" : `Ready for review, with ${count(holes, "hole")}`}
    >
      Read and merge the branch with git, in <code>{piece.repo}</code>. Your checkout is as you left
      it.
    </Banner>
  );
}

function Decisions({ tasks }: { tasks: TaskView[] }) {
  const decisions = tasks.flatMap((task) => decisionsOf(task).map((text) => ({ task, text })));
  if (decisions.length === 0) return null;
  return (
    <section aria-label="Decisions">
      <h3>{`Decisions made for you (${decisions.length})`}</h3>
      <ul className="boxed">
        {decisions.map(({ task, text }) => (
          <li key={`${task.id}/${text}`} className="row top">
            <span className="dim clip decider">{taskName(task)}</span>
            <span className="grow prose">
              <Sentence text={text} />
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}

function Changed({ piece }: { piece: PieceView }) {
  const landed = piece.tasks.flatMap((task) => task.commit ?? []).join();
  return (
    <Loaded query={useQuery(changesQuery(piece.id, null, null, landed))} what="the changes">
      {(files) => (
        <section aria-label="Files changed">
          <div className="row baseline">
            <h3>Files changed ({files.length})</h3>
            <LineCounts {...totalLines(files)} />
          </div>
          {files.length === 0 ? (
            <p className="dim">No change has landed on the branch.</p>
          ) : (
            <div className="boxed">
              <Files files={files} most={MOST_FILES} />
            </div>
          )}
        </section>
      )}
    </Loaded>
  );
}

function Outcomes({ heading, tasks }: { heading: string; tasks: TaskView[] }) {
  if (tasks.length === 0) return null;
  return (
    <section aria-label={heading}>
      <h3>{`${heading} (${tasks.length})`}</h3>
      <ul className="boxed">
        {tasks.slice(0, MOST_TASKS).map((task) => (
          <Outcome key={task.id} task={task} />
        ))}
        {tasks.length > MOST_TASKS && (
          <li className="dim">and {tasks.length - MOST_TASKS} more, in the Tasks tab</li>
        )}
      </ul>
    </section>
  );
}

function detailOf(task: TaskView) {
  if (task.accepted_by_hand) return "It was marked completed, so the gate did not check it.";
  if (task.state !== "done") return task.failure?.reason ?? task.stage;
  const [opening] = task.attempts.at(-1)?.summary?.split("\n\n") ?? [];
  return opening;
}

function Outcome({ task }: { task: TaskView }) {
  const detail = detailOf(task);
  return (
    <li className="outcome">
      <div className="row buttons">
        <StateIcon state={task.state} />
        <b className="clip">{taskName(task)}</b>
        {isHole(task) && (
          <Chip tone={task.state === "failed" ? "bad" : "wait"}>
            {task.failure?.label ?? stateWords(task)}
          </Chip>
        )}
        {task.commit && <code className="dim">{task.commit.slice(0, 7)}</code>}
        {task.recoveries.length > 0 && <small className="dim">{recovered(task)}</small>}
        <span className="end" />
        <OpenAgentView task={task} />
        <ActionButtons task={task} />
      </div>
      {detail && (
        <p className="dim clamp">
          <Sentence text={detail} />
        </p>
      )}
    </li>
  );
}
