// What a task's reviewers have said.

import { Sentence } from "../components/Banner";
import { Button } from "../components/Button";
import { Chip } from "../components/State";
import type { TaskView } from "../shell";
import { dollars, dotted } from "../text/format";
import { commentPlace, lastOpinion, OPINIONS } from "../text/sprints";
import { useShown } from "./context";

/** For the card of a task that is done. */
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
  const { openAgent } = useShown();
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
            <li key={number} className="standing">
              <div className="row">
                <Chip tone={tone}>{label}</Chip>
                <small className="dim clip">{dotted(model, dollars(cost_usd))}</small>
                <Button
                  look="link"
                  className="end"
                  aria-label={`Read review ${number}`}
                  onClick={() => openAgent({ task: task.id, attempt })}
                >
                  Read
                </Button>
              </div>
              {opinion?.summary && (
                <p className="prose">
                  <Sentence text={opinion.summary} />
                </p>
              )}
              {opinion?.findings.map((finding) => (
                <p key={`${commentPlace(finding)}/${finding.text}`} className="prose dim">
                  {finding.path && <code className="plain">{commentPlace(finding)} </code>}
                  <Sentence text={finding.text} />
                </p>
              ))}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
