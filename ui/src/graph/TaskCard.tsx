import { TextWithCode } from "../components/Banner";
import { IconDropdown } from "../components/Dropdown";
import { Chip, StateIcon, toneOf } from "../components/State";
import { usePieceContext } from "../piece/context";
import { ActionButton, ActionButtons } from "../piece/TaskActions";
import { ActionItems, PreviousAttempts } from "../piece/TaskMenus";
import { InboxCount, RecoveryNotes, WarningSigns } from "../piece/TaskNotes";
import { OpenAgentView, TaskFigures, TaskStatus } from "../piece/TaskParts";
import { ReviewMark } from "../piece/TaskReviews";
import { ContinueWith } from "../piece/WaitBanners";
import type { Action, TaskView } from "../shell";
import { joinFacts } from "../text/format";
import { isLive, needsUser, recovered, stateLabel, taskName, workKept } from "../text/tasks";
import { CardTitle } from "./CardTitle";

/** This many buttons fit in one row. The other actions are shown as links. */
const MAX_BUTTONS = 4;

const STAYS = "It stays as it is until you choose a way on.";
const WRAPPED_UP = `It left a handoff note. ${STAYS}`;

export function TaskCard({ task }: { task: TaskView }) {
  const { piece, selected } = usePieceContext();
  const isGated = piece.gating?.of === "batch" && piece.gating.tasks.includes(task.id);
  const open = needsUser(task);
  return (
    <article
      className={`card nopan card-${task.state} ${open ? "card-open" : ""} ${isGated ? "card-gated" : ""}`}
      aria-label={taskName(task)}
      aria-current={task.id === selected}
    >
      <div className="row top">
        <StateIcon state={task.state} />
        <CardTitle task={task} />
        {open && task.attempts.length > 0 && (
          <small className="dim end">
            attempt {task.attempts.length} · <TaskFigures task={{ ...task, retries: 0 }} />
          </small>
        )}
      </div>
      {open && <NeedsUserBody task={task} />}
      {!open &&
        (isLive(task) || task.state === "waiting" ? (
          <ActiveBody task={task} />
        ) : (
          <IdleBody task={task} />
        ))}
      {!open && task.actions.length > 0 && (
        <IconDropdown label={`Actions of task ${task.position}`}>
          <ActionItems task={task} only={task.actions} />
        </IconDropdown>
      )}
    </article>
  );
}

function NeedsUserBody({ task }: { task: TaskView }) {
  const { failure } = task;
  const label = failure ? failure.label : stateLabel(task);
  const facts = joinFacts(workKept(task.attempts.at(-1)), task.acknowledged && "Acknowledged");
  const buttons: Action[] = task.actions
    .filter((action) => action !== "diagnose")
    .slice(0, MAX_BUTTONS);
  const links = task.actions.filter((action) => !buttons.includes(action));
  return (
    <>
      <p className="clamp prose reason" title={failure?.reason}>
        <TextWithCode
          text={
            failure?.reason ?? task.stage ?? (task.attempts.at(-1)?.handoff ? WRAPPED_UP : STAYS)
          }
        />
      </p>
      {(label || facts) && (
        <div className="row">
          {label && <Chip tone={toneOf(task.state)}>{label}</Chip>}
          <small className="dim">{facts}</small>
        </div>
      )}
      <StandIn task={task} />
      <Recoveries task={task} />
      <InboxCount task={task} />
      <RecoveryNotes task={task} />
      <ActionButtons task={task} only={buttons} />
      <div className="row links">
        <OpenAgentView task={task} />
        <PreviousAttempts task={task} />
        {links.map((action) => (
          <ActionButton key={action} task={task} action={action} variant="link" />
        ))}
      </div>
    </>
  );
}

function ActiveBody({ task }: { task: TaskView }) {
  const isWaiting = task.state === "waiting";
  const isHeld = usePieceContext().piece.holds.some(({ provider }) => provider === task.agent);
  return (
    <>
      <small
        className={isWaiting ? "wait" : "clip"}
        title={task.failure?.reason ?? task.stage ?? ""}
      >
        <TaskStatus task={task} />
      </small>
      <WarningSigns task={task} />
      <small className="dim clamp">{isWaiting ? task.stage : <TaskFigures task={task} />}</small>
      <StandIn task={task} />
      <Recoveries task={task} />
      <InboxCount task={task} />
      {task.actions[0] === "force-quit" && <ActionButtons task={task} />}
      <div className="row links">
        <OpenAgentView task={task} />
        {isWaiting && isHeld && <ContinueWith variant="link" />}
      </div>
    </>
  );
}

function IdleBody({ task }: { task: TaskView }) {
  const hasRun = task.state === "done" && task.attempts.length > 0;
  return (
    <>
      <small className="dim clamp" title={recovered(task)}>
        <TaskStatus task={task} />
        {hasRun && <> · {recovered(task) || <TaskFigures task={task} />}</>}
      </small>
      <StandIn task={task} />
      <ReviewMark task={task} />
      <InboxCount task={task} />
    </>
  );
}

function Recoveries({ task }: { task: TaskView }) {
  const words = recovered(task);
  return words && <small className="dim">So far: {words}</small>;
}

function StandIn({ task: { stand_in, attempts } }: { task: TaskView }) {
  return (
    stand_in && (
      <small className="dim clamp" title={attempts.at(-1)?.stand_in ?? undefined}>
        {stand_in}
      </small>
    )
  );
}
