import { Paragraph } from "../components/Banner";
import { Button } from "../components/Button";
import { Chip, type Tone } from "../components/State";
import { usePieceContext } from "../piece/context";
import type { Comment, VerdictOutcome } from "../shell";
import { joinFacts } from "../text/format";
import { ReviewFinding } from "./ReviewFinding";
import type { ReviewProps } from "./Summary";
import { isSameComment, useLocated } from "./useLocated";

const OUTCOMES: Record<VerdictOutcome, [Tone, string]> = {
  ready: ["ok", "Ready"],
  ready_with_gaps: ["wait", "Ready with gaps"],
  not_ready: ["bad", "Not ready"],
  degraded: ["wait", "No verdict"],
};

export function VerdictSection(reviewProps: ReviewProps) {
  const { piece, actions, openAgent } = usePieceContext();
  const { verdict } = reviewProps.review;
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
                {joinFacts("Given before the latest work", being_judged && "another is on its way")}
              </small>
            )}
            <span className="end" />
            {judge && judge.attempts.length > 0 && (
              <Button variant="link" onClick={() => openAgent({ task: judge.id })}>
                Open Its Transcript
              </Button>
            )}
            {mayAsk && (
              <Button onClick={() => actions.onPiece("ask-for-verdict")}>Ask for a Verdict</Button>
            )}
          </div>
          {verdict && <Paragraph className="prose verdict-words" text={verdict.summary} />}
          <Findings findings={verdict?.findings ?? []} {...reviewProps} />
        </div>
      </div>
    </section>
  );
}

type Props = ReviewProps & { findings: Comment[] };

export function Findings({ findings, review, select }: Props) {
  const located = useLocated(findings, null);
  if (findings.length === 0) return null;
  const locationOf = (finding: Comment) => {
    const { path } = finding;
    if (!path) return null;
    const line = located?.find(({ comment }) => isSameComment(comment, finding))?.line;
    const words = line ? `${path}:${line}` : path;
    if (!review.files.some((file) => file.path === path))
      return <code className="dim">{words}</code>;
    return (
      <Button
        variant="link"
        className="mono"
        onClick={() => select({ path, line: line ?? undefined })}
      >
        <span className="clip">{words}</span>
      </Button>
    );
  };
  return (
    <ul className="review-findings">
      {findings.map((finding) => (
        <li key={JSON.stringify(finding)}>
          <ReviewFinding finding={finding} location={locationOf(finding)} />
        </li>
      ))}
    </ul>
  );
}
