import { Banner, Paragraph } from "../components/Banner";
import { Countdown } from "../components/Clock";
import { toneOf } from "../components/State";
import { ActionButton } from "../piece/TaskActions";
import type { Action, AttemptView, TaskView } from "../shell";
import { isLive, outcome } from "../text/tasks";

type Props = { task: TaskView; attempt: AttemptView; isLatest: boolean };

/** Says how the attempt ended and, for the latest attempt, what the user can do next. */
export function AttemptNotice({ task, attempt, isLatest }: Props) {
  if (isLatest && isLive(task)) return null;
  const failure = (isLatest ? task.failure : null) ?? attempt.failure;
  const common = { tone: failure ? "bad" : "dim", label: failure?.label } as const;
  const reason = failure && <Paragraph text={failure.reason} />;
  const offer = (action: Action) =>
    task.actions.includes(action) && <ActionButton task={task} action={action} variant="lead" />;
  if (isLatest && task.state === "blocked") {
    return (
      <Banner
        tone="wait"
        title="The task is blocked"
        label={failure?.label}
        actions={offer("approve") || offer("recover")}
      >
        {reason}
      </Banner>
    );
  }
  switch (isLatest ? task.notice : null) {
    case "stopped":
      return (
        <Banner {...common} title="The agent stopped">
          {reason}
          Write below and it carries on from here.
        </Banner>
      );
    case "not_started":
      return (
        <Banner {...common} title="The agent could not be started" actions={offer("try-again")}>
          {reason}
          Its conversation is kept. Fix the cause, and Try Again gives you the composer back.
        </Banner>
      );
    case "no_conversation":
      return (
        <Banner {...common} title="There is no conversation to continue" actions={offer("retry")}>
          {reason}
          Retry starts a new attempt on top of any work that this one left.
        </Banner>
      );
    case null: {
      const { state, words } = outcome(task, attempt);
      const until = isLatest && task.waiting_until;
      return (
        <Banner
          tone={toneOf(state)}
          title={
            state === "done" ? words : `Attempt ${attempt.number} ${failure ? "failed" : "ended"}`
          }
          label={failure?.label}
        >
          {reason}
          {state === "done" && task.commit && (
            <>
              On the piece's branch at <code>{task.commit.slice(0, 8)}</code>.
            </>
          )}
          {until && (
            <>
              The task goes on in <Countdown until={until} />.
            </>
          )}
        </Banner>
      );
    }
  }
}
