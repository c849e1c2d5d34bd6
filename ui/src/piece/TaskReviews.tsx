// What a task's reviewers have said.

import { Paragraph, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Chip } from "../components/State";
import type { TaskView } from "../shell";
import { dollars, joinFacts } from "../text/format";
import { commentLocation, lastOpinion, OPINIONS } from "../text/sprints";
import { usePieceContext } from "./context";

/** The review's result, for the card of a task that is done. */
export function ReviewMark({ task }: { task: TaskView }) {
  const opinion = lastOpinion(task);
  if (task.state !== "done" || !opinion || opinion.outcome === "bounced") return null;
  const isDegraded = opinion.outcome === "degraded";
  return (
    <small className={isDegraded ? "wait" : "dim"} title={opinion.summary}>
      {isDegraded ? "Review degraded" : "Approved by its reviewer"}
    </small>
  );
}

/** Newest first. */
export function Reviews({ task }: { task: TaskView }) {
  const { openAgent } = usePieceContext();
  if (task.reviews.length === 0) return null;
  const numbered = task.reviews.map((review, index) => ({ ...review, number: index + 1 }));
  return (
    <section aria-label="Reviews">
      <h3>Reviews</h3>
      <ul className="notes">
        {numbered.toReversed().map(({ number, attempt, opinion, model, cost_usd }) => {
          const isUnderWay = number === numbered.length && task.state === "reviewing";
          const { label, tone } = opinion
            ? OPINIONS[opinion.outcome]
            : ({ label: isUnderWay ? "Under way" : "No answer", tone: "dim" } as const);
          return (
            <li key={number} className="status-block">
              <div className="row">
                <Chip tone={tone}>{label}</Chip>
                <small className="dim clip">{joinFacts(model, dollars(cost_usd))}</small>
                <Button
                  variant="link"
                  className="end"
                  aria-label={`Read review ${number}`}
                  onClick={() => openAgent({ task: task.id, attempt })}
                >
                  Read
                </Button>
              </div>
              {opinion?.summary && <Paragraph text={opinion.summary} />}
              {opinion?.findings.map((finding) => (
                <p key={`${commentLocation(finding)}/${finding.text}`} className="prose dim">
                  {finding.path && <code className="plain">{commentLocation(finding)} </code>}
                  <TextWithCode text={finding.text} />
                </p>
              ))}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
