import { Sentence } from "../components/Banner";
import { Button } from "../components/Button";
import { Chip, type Tone } from "../components/State";
import { useShown } from "../piece/context";
import type { Comment, VerdictOutcome } from "../shell";
import { dotted } from "../text/format";
import { Finding } from "./Finding";
import type { Viewing } from "./Summary";

const OUTCOMES: Record<VerdictOutcome, [Tone, string]> = {
  ready: ["ok", "Ready"],
  ready_with_gaps: ["wait", "Ready with gaps"],
  not_ready: ["bad", "Not ready"],
  degraded: ["wait", "No verdict"],
};

export function VerdictSection(viewing: Viewing) {
  const { piece, actions, openAgent } = useShown();
  const { verdict, follow_ups } = viewing.review;
  const { judge, being_judged } = piece;
  const mayAsk = piece.actions.includes("ask-for-verdict");
  if (!verdict && !being_judged && !mayAsk) return null;
  const isOld = verdict?.outdated;
  const [tone, label] = verdict ? OUTCOMES[verdict.outcome] : [];
  return (
    <section aria-label="Verdict">
      <h3>Verdict</h3>
      <div className="boxed">
        <div>
          <div className="row">
            {tone ? (
              <Chip tone={isOld ? "dim" : tone}>{label}</Chip>
            ) : (
              <span className="dim">
                {being_judged
                  ? "An agent is judging the result. You need not wait for it."
                  : "A read-only agent can judge the result against the goal."}
              </span>
            )}
            {isOld && (
              <small className="dim">
                {dotted("Given before the latest work", being_judged && "another is on its way")}
              </small>
            )}
            <span className="end" />
            {judge && judge.attempts.length > 0 && (
              <Button look="link" onClick={() => openAgent({ task: judge.id })}>
                Open Its Transcript
              </Button>
            )}
            {mayAsk && (
              <Button onClick={() => actions.onPiece("ask-for-verdict")}>Ask for a Verdict</Button>
            )}
          </div>
          {verdict && (
            <p className="prose verdict-words">
              <Sentence text={verdict.summary} />
            </p>
          )}
          <Findings findings={verdict?.findings ?? []} followUps={follow_ups} {...viewing} />
        </div>
      </div>
    </section>
  );
}

type Props = Viewing & { findings: Comment[]; followUps?: (string | null)[] };

export function Findings({ findings, followUps, review, look }: Props) {
  if (findings.length === 0) return null;
  const placeOf = ({ path, line }: Comment) => {
    if (!path) return null;
    const words = line ? `${path}:${line}` : path;
    if (!review.files.some((file) => file.path === path))
      return <code className="dim">{words}</code>;
    return (
      <Button look="link" className="mono" onClick={() => look({ path, line: line ?? undefined })}>
        <span className="clip">{words}</span>
      </Button>
    );
  };
  return (
    <ul className="review-findings">
      {findings.map((finding, index) => (
        <li key={JSON.stringify(finding)}>
          <Finding finding={finding} followUp={followUps?.[index]} place={placeOf(finding)} />
        </li>
      ))}
    </ul>
  );
}
