import { ChevronDown } from "lucide-react";
import type { ComponentProps } from "react";
import type { Navigate } from "../app/route";
import { TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { lazyComponent } from "../components/lazyComponent";
import { Chip, StateIcon, toneOf } from "../components/State";
import { usePieceContext } from "../piece/context";
import { ActionButton } from "../piece/TaskActions";
import { RecoveryNotes } from "../piece/TaskNotes";
import { OpenAgentView } from "../piece/TaskParts";
import { ContinueWith } from "../piece/WaitBanners";
import { useAnswer } from "../review/useAnswer";
import { asRefusal, type NeedKind, type NeedView, type Response, type TaskView } from "../shell";
import { count, joinFacts } from "../text/format";
import { taskName, workKept } from "../text/tasks";
import { AnswerBox } from "./AnswerBox";

const STYLES: Record<NeedKind, ComponentProps<typeof StateIcon>["state"]> = {
  hold: "halted",
  pause: "paused",
  breaker: "halted",
  question: "blocked",
  block: "blocked",
  failure: "failed",
  stuck: "failed",
  silent: "blocked",
  checkpoint: "checkpoint",
  stopped: "stopped",
  pull_request: "blocked",
  review: "review",
};
const MAX_PROPOSED = 8;

const MoreActions = lazyComponent(
  async () => (await import("../piece/TaskMenus")).MoreActions,
  <Button inert>
    More
    <ChevronDown size={12} />
  </Button>,
);

export function NeedCard({ need, navigate }: { need: NeedView; navigate: Navigate }) {
  const { kind, task, hold, proposed, holds_up } = need;
  const { piece } = usePieceContext();
  const title = task ? taskName(task) : need.title;
  const tone = toneOf(STYLES[kind]);
  const rest = (
    <>
      {task ? (
        <TaskExtras task={task} lead={need.lead} />
      ) : (
        <PieceLink need={need} navigate={navigate} />
      )}
      <small className="dim end clip">
        {joinFacts(
          workKept(task?.attempts.at(-1)),
          holds_up > 0 && `holds up ${count(holds_up, "task")}`,
        )}
      </small>
    </>
  );
  return (
    <article className="panel need" aria-label={title} data-key={need.key} tabIndex={-1}>
      <div className="row">
        <StateIcon state={STYLES[kind]} label={kind.replace("_", " ")} />
        <b className="clip" title={title}>
          {title}
        </b>
        {task?.failure?.label && <Chip tone={tone}>{task.failure.label}</Chip>}
      </div>
      <p className={kind === "question" ? "prose" : "prose clamp reason"} title={need.reason}>
        <TextWithCode text={need.reason} />
      </p>
      {hold && (
        <p>
          <TextWithCode text={hold.fix} />
        </p>
      )}
      {proposed.length > 0 && (
        <ol className="dim" start={piece.tasks.length + 1}>
          {[...proposed.slice(0, MAX_PROPOSED).entries()].map(([position, name]) => (
            <li key={position}>{name}</li>
          ))}
          {proposed.length > MAX_PROPOSED && (
            <li className="rest">and {proposed.length - MAX_PROPOSED} more</li>
          )}
        </ol>
      )}
      {task && <RecoveryNotes task={task} />}
      {task && kind === "question" && task.actions[0] === "unblock" ? (
        <AnswerBox task={task}>{rest}</AnswerBox>
      ) : (
        <div className="row">
          <LeadButton need={need} navigate={navigate} />
          {rest}
        </div>
      )}
    </article>
  );
}

function LeadButton({
  need: { lead, button, task, hold },
  navigate,
}: {
  need: NeedView;
  navigate: Navigate;
}) {
  const { piece, actions, configure } = usePieceContext();
  if (lead.type === "task") return task && <ActionButton task={task} action={lead.action} />;
  if (lead.type === "respond") return <AnswerButton response={lead.response} label={button} />;
  const press = () => {
    if (lead.type === "piece") actions.onPiece(lead.action);
    else if (lead.type === "raise_budget") configure("piece_budget_usd");
    else if (lead.type === "open_review")
      navigate({ view: "piece", piece: piece.id, tab: "review" });
    else if (lead.setting) configure(lead.setting);
    else navigate({ view: "health" });
  };
  return (
    <Button variant="lead" disabled={actions.busy || hold?.probing} onClick={press}>
      {hold?.probing ? "Checking…" : button}
    </Button>
  );
}

function AnswerButton({ response, label }: { response: Response; label: string }) {
  const answer = useAnswer(usePieceContext().piece.id);
  return (
    <>
      <Button variant="lead" disabled={answer.isPending} onClick={() => answer.mutate(response)}>
        {label}
      </Button>
      {answer.error && (
        <span role="alert" className="bad">
          <TextWithCode text={asRefusal(answer.error).message} />
        </span>
      )}
    </>
  );
}

function TaskExtras({ task, lead }: { task: TaskView; lead: NeedView["lead"] }) {
  const others = [...task.actions, ...task.further_actions].filter(
    (action) => lead.type !== "task" || action !== lead.action,
  );
  return (
    <>
      {others.length > 0 && <MoreActions task={task} only={others} />}
      <OpenAgentView task={task} />
    </>
  );
}

function PieceLink({
  need: { lead, proposed, hold },
  navigate,
}: {
  need: NeedView;
  navigate: Navigate;
}) {
  const { piece, actions } = usePieceContext();
  if (hold) return <ContinueWith />;
  if (lead.type === "open_review") return null;
  if (lead.type === "respond") {
    return (
      <Button
        variant="link"
        onClick={() => navigate({ view: "piece", piece: piece.id, tab: "review" })}
      >
        Open Review
      </Button>
    );
  }
  return (
    <>
      {lead.type === "raise_budget" && (
        <Button disabled={actions.busy} onClick={() => actions.onPiece("resume")}>
          Resume
        </Button>
      )}
      <Button variant="link" onClick={() => navigate({ view: "piece", piece: piece.id })}>
        {proposed.length > 0 ? "Read the Whole Plan" : "Open the Piece"}
      </Button>
    </>
  );
}
