import type { ReactNode } from "react";
import { Paragraph, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Chip, StateIcon, type Tone } from "../components/State";
import { usePieceContext } from "../piece/context";
import { ActionButton, ActionButtons } from "../piece/TaskActions";
import type { Hole, ReviewOutcome, ReviewView, TaskLine, TaskView } from "../shell";
import { count, joinFacts } from "../text/format";
import { recovered, taskName } from "../text/tasks";
import { PullRequestSection } from "./PullRequestSection";
import { Facts, ReviewStatus } from "./ReviewStatus";
import type { ReviewSelection } from "./ReviewTab";
import { Findings, VerdictSection } from "./VerdictSection";

const MAX_ITEMS = 200;
const OPINIONS: Record<ReviewOutcome, [Tone, string]> = {
  approved: ["ok", "Approved"],
  bounced: ["bad", "Bounced"],
  degraded: ["wait", "Not reviewed"],
};

export type ReviewProps = { review: ReviewView; select: (selection: ReviewSelection) => void };

export function Summary(reviewProps: ReviewProps) {
  const { piece } = usePieceContext();
  const { review } = reviewProps;
  const done = piece.tasks.filter((task) => task.state === "done" && !task.accepted_by_hand);
  const report = (line: TaskLine) => <Report line={line} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section className="scroller" aria-label="Summary of the piece" tabIndex={0}>
      <div className="page review-summary">
        <ReviewStatus review={review} />
        <PullRequestSection />
        <Facts review={review} />
        <VerdictSection {...reviewProps} />
        <List label="Holes" items={review.holes} render={(hole) => <HoleRow hole={hole} />} />
        <List label="Check these" items={review.cautions} render={report} />
        <List label="Denied calls" items={review.denied} render={report} />
        <List label="Taken over" items={review.stand_ins} render={report} />
        <List label="Needed no change" items={review.unchanged} render={report} />
        <List
          label="Decisions"
          heading="Decisions made for you"
          items={review.decisions}
          render={report}
        />
        <List label="Anomalies" items={review.anomalies} render={report} />
        <List
          label="Done"
          items={done}
          render={(task) => <DoneTask task={task} {...reviewProps} />}
        />
      </div>
    </section>
  );
}

type ListProps<T> = { label: string; heading?: string; items: T[]; render: (item: T) => ReactNode };

function List<T>({ label, heading = label, items, render }: ListProps<T>) {
  if (items.length === 0) return null;
  return (
    <section aria-label={label}>
      <h3>{`${heading} (${items.length})`}</h3>
      <ul className="boxed">
        {items.slice(0, MAX_ITEMS).map((item, index) => (
          <li key={index}>{render(item)}</li>
        ))}
        {items.length > MAX_ITEMS && (
          <li className="dim">and {items.length - MAX_ITEMS} more, in the Tasks tab</li>
        )}
      </ul>
    </section>
  );
}

function Transcript({ task, attempt }: Pick<TaskLine, "task" | "attempt">) {
  const { openAgent } = usePieceContext();
  if (!attempt) return null;
  return (
    <Button variant="link" onClick={() => openAgent({ task, attempt })}>
      Open Agent View
    </Button>
  );
}

function useTask(line: TaskLine) {
  const task = usePieceContext().piece.tasks.find(({ id }) => id === line.task);
  return { task, name: task ? taskName(task) : line.title };
}

function Report({ line }: { line: TaskLine }) {
  const { name } = useTask(line);
  return (
    <>
      <Paragraph text={line.text} />
      <div className="row">
        <small className="dim clip">{name}</small>
        <Transcript {...line} />
      </div>
    </>
  );
}

function HoleRow({ hole }: { hole: Hole }) {
  const { task, name } = useTask(hole);
  return (
    <>
      <div className="row buttons">
        {task && <StateIcon state={task.state} />}
        <b className="clip">{name}</b>
        <Chip tone={hole.kind === "failed" ? "bad" : "wait"}>{hole.label}</Chip>
        <span className="end" />
        <Transcript {...hole} />
        {task && <ActionButtons task={task} />}
      </div>
      <Paragraph className="dim clamp" text={hole.text} />
    </>
  );
}

function DoneTask({ task, ...reviewProps }: ReviewProps & { task: TaskView }) {
  const [closing] = task.attempts.at(-1)?.summary?.split("\n\n") ?? [];
  const opinion = task.reviews.at(-1)?.opinion;
  const bounces = task.reviews.filter((it) => it.opinion?.outcome === "bounced").length;
  const [tone, said] = opinion ? OPINIONS[opinion.outcome] : [];
  return (
    <>
      <div className="row buttons">
        <StateIcon state={task.state} />
        <b className="clip">{taskName(task)}</b>
        {task.recoveries.length > 0 && <small className="dim">{recovered(task)}</small>}
        <span className="end" />
        {task.commit && (
          <Button variant="link" onClick={() => reviewProps.select({ task: task.id, path: "" })}>
            Changes
          </Button>
        )}
        <Transcript task={task.id} attempt={task.attempts.length} />
        {task.actions.includes("again") && (
          <ActionButton task={task} action="again" variant="link" />
        )}
      </div>
      {closing && <Paragraph className="dim clamp" text={closing} />}
      {opinion && tone && (
        <div className="opinion">
          <Chip tone={tone}>
            {joinFacts(said, bounces > 0 && `after ${count(bounces, "bounce")}`)}
          </Chip>{" "}
          <TextWithCode text={opinion.summary} />
          <Findings findings={opinion.findings} {...reviewProps} />
        </div>
      )}
    </>
  );
}
