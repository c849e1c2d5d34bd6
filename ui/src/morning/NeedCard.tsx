import { ChevronDown } from "lucide-react";
import type { ComponentProps } from "react";
import type { Go } from "../app/place";
import { Sentence } from "../components/Banner";
import { Button } from "../components/Button";
import { onDemand } from "../components/onDemand";
import { Chip, StateIcon, toneOf } from "../components/State";
import { useShown } from "../piece/context";
import { ActionButton } from "../piece/TaskActions";
import { Aside } from "../piece/TaskNotes";
import { OpenAgentView } from "../piece/TaskParts";
import type { NeedKind, NeedView, TaskView } from "../shell";
import { count, dotted } from "../text/format";
import { taskName, workKept } from "../text/tasks";
import { AnswerBox } from "./AnswerBox";

const LOOKS: Record<NeedKind, ComponentProps<typeof StateIcon>["state"]> = {
  hold: "halted",
  pause: "paused",
  breaker: "halted",
  question: "blocked",
  block: "blocked",
  failure: "failed",
  stuck: "failed",
  checkpoint: "checkpoint",
  stopped: "stopped",
  review: "review",
};
const MOST_PROPOSED = 8;

const MoreActions = onDemand(
  async () => (await import("../piece/TaskMenus")).MoreActions,
  <Button inert>
    More
    <ChevronDown size={12} />
  </Button>,
);

export function NeedCard({ need, go }: { need: NeedView; go: Go }) {
  const { kind, task, hold, proposed, holds_up } = need;
  const { piece } = useShown();
  const title = task ? taskName(task) : need.title;
  const tone = toneOf(LOOKS[kind]);
  const rest = (
    <>
      {task ? <TaskExtras task={task} /> : <PieceLink need={need} go={go} />}
      <small className="dim end clip">
        {dotted(
          workKept(task?.attempts.at(-1)),
          holds_up > 0 && `holds up ${count(holds_up, "task")}`,
        )}
      </small>
    </>
  );
  return (
    <article className="panel need" aria-label={title} tabIndex={-1}>
      <div className="row">
        <StateIcon state={LOOKS[kind]} label={kind} />
        <b className="clip" title={title}>
          {title}
        </b>
        {task?.failure?.label && <Chip tone={tone}>{task.failure.label}</Chip>}
      </div>
      <p className={kind === "question" ? "prose" : "prose clamp reason"} title={need.reason}>
        <Sentence text={need.reason} />
      </p>
      {hold && (
        <p>
          <Sentence text={hold.fix} />
        </p>
      )}
      {proposed.length > 0 && (
        <ol className="dim" start={piece.tasks.length + 1}>
          {[...proposed.slice(0, MOST_PROPOSED).entries()].map(([position, name]) => (
            <li key={position}>{name}</li>
          ))}
          {proposed.length > MOST_PROPOSED && (
            <li className="rest">and {proposed.length - MOST_PROPOSED} more</li>
          )}
        </ol>
      )}
      {task && <Aside task={task} />}
      {task && kind === "question" && task.actions[0] === "unblock" ? (
        <AnswerBox task={task}>{rest}</AnswerBox>
      ) : (
        <div className="row">
          <LeadButton need={need} go={go} />
          {rest}
        </div>
      )}
    </article>
  );
}

function LeadButton({ need: { lead, button, task, hold }, go }: { need: NeedView; go: Go }) {
  const { piece, actions, configure } = useShown();
  if (lead.type === "task") return task && <ActionButton task={task} action={lead.action} />;
  const press = () => {
    if (lead.type === "piece") actions.onPiece(lead.action);
    else if (lead.type === "raise_budget") configure("piece_budget_usd");
    else go({ view: "piece", piece: piece.id, tab: "review" });
  };
  return (
    <Button look="lead" disabled={actions.busy || hold?.probing} onClick={press}>
      {hold?.probing ? "Checking…" : button}
    </Button>
  );
}

function TaskExtras({ task }: { task: TaskView }) {
  const others = [...task.actions.slice(1), ...task.further_actions];
  return (
    <>
      {others.length > 0 && <MoreActions task={task} only={others} />}
      <OpenAgentView task={task} />
    </>
  );
}

function PieceLink({ need: { lead, proposed, hold }, go }: { need: NeedView; go: Go }) {
  const { piece, actions } = useShown();
  if (lead.type === "open_review" || hold) return null;
  return (
    <>
      {lead.type === "raise_budget" && (
        <Button disabled={actions.busy} onClick={() => actions.onPiece("resume")}>
          Resume
        </Button>
      )}
      <Button look="link" onClick={() => go({ view: "piece", piece: piece.id })}>
        {proposed.length > 0 ? "Read the Whole Plan" : "Open the Piece"}
      </Button>
    </>
  );
}
