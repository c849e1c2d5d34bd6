// A pull request as its forge last described it, and what it calls for.

import { useMutation } from "@tanstack/react-query";
import { Banner, RefusalBanner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Chip, type Tone } from "../components/State";
import { refreshPiece } from "../engine/feed";
import { usePieceContext } from "../piece/context";
import { type CheckState, type CommentView, call, type ForgeView, platform } from "../shell";
import { count, joinFacts } from "../text/format";
import { useAnswer } from "./useAnswer";

const CHECK_STYLES: Record<CheckState, [Tone, string]> = {
  failed: ["bad", "Failed"],
  running: ["go", "Running"],
  undecided: ["dim", "No result"],
  passed: ["ok", "Passed"],
};

export function PullRequestSection() {
  const { piece } = usePieceContext();
  const { forge, pull_request } = piece;
  const check = useMutation({
    mutationFn: () =>
      call("CheckPullRequest", { piece: piece.id }).finally(() => refreshPiece(piece.id)),
  });
  const answer = useAnswer(piece.id);
  if (forge?.state !== "open") return null;
  const { checks, reviews, comments, offers, trouble } = forge;
  const passed = checks.filter(({ state }) => state === "passed").length;
  return (
    <section aria-label="Pull request" className="pull-request">
      <div className="row buttons">
        <h3>{`Pull request #${forge.number}`}</h3>
        <small className="dim clip grow">{standing(forge)}</small>
        <Link url={pull_request?.url}>{`View on ${forge.name}`}</Link>
        <Button variant="link" disabled={check.isPending} onClick={() => check.mutate()}>
          {check.isPending ? "Checking…" : "Check Now"}
        </Button>
      </div>
      {trouble && (
        <Banner
          tone={trouble.needs_you ? "wait" : "dim"}
          title={trouble.needs_you ? "It cannot be followed" : "This may be out of date"}
        >
          <TextWithCode
            text={
              trouble.needs_you ? trouble.text : `${trouble.text} Reprise asks again by itself.`
            }
          />
        </Banner>
      )}
      {offers.map(({ response, title, reason, button, is_automatic }) => (
        <Banner
          key={response}
          tone={is_automatic ? "go" : "wait"}
          title={title}
          actions={
            !is_automatic && (
              <Button disabled={answer.isPending} onClick={() => answer.mutate(response)}>
                {button}
              </Button>
            )
          }
        >
          {is_automatic ? `${reason} Reprise sees to that by itself.` : reason}
        </Banner>
      ))}
      <RefusalBanner error={answer.error ?? check.error} />
      {checks.length + reviews.length + comments.length > 0 && (
        <ul className="boxed">
          {checks
            .filter(({ state }) => state !== "passed")
            .map(({ name, state, summary, url }, index) => (
              <li className="row buttons" key={index}>
                <Chip tone={CHECK_STYLES[state][0]}>{CHECK_STYLES[state][1]}</Chip>
                <b className="clip">{name}</b>
                <span className="dim clip grow">{summary}</span>
                <Link url={url}>Details</Link>
              </li>
            ))}
          {passed > 0 && (
            <li className="row buttons">
              <Chip tone="ok">Passed</Chip>
              {count(passed, "check")}
            </li>
          )}
          {reviews.map(({ author, approves }, index) => (
            <li className="row buttons" key={index}>
              <Chip tone={approves ? "ok" : "wait"}>
                {approves ? "Approved" : "Changes requested"}
              </Chip>
              <span className="clip">{`by ${author}`}</span>
            </li>
          ))}
          {comments.map((comment) => (
            <Comment key={comment.id} {...comment} />
          ))}
        </ul>
      )}
    </section>
  );
}

function standing({ is_current, mergeability, target, checks, follow_pr }: ForgeView): string {
  return joinFacts(
    mergeability === "clean" && `No conflict with ${target}`,
    is_current ? checks.length === 0 && "No checks" : "No results yet for the last push",
    follow_pr && "Looked after by Reprise",
  );
}

function Comment({ author, can_write, text, path, line, url, is_addressed }: CommentView) {
  return (
    <li>
      <div className="row buttons">
        <b className="clip">{author}</b>
        {!can_write && <Chip tone="wait">No write access</Chip>}
        {is_addressed && <Chip tone="dim">Made a task</Chip>}
        <small className="dim clip grow">
          {path && (line === null ? path : `${path}:${line}`)}
        </small>
        <Link url={url}>Read</Link>
      </div>
      <p className="prose clamp">{text}</p>
    </li>
  );
}

function Link({ url, children }: { url: string | null | undefined; children: string }) {
  const open = useMutation({ mutationFn: (page: string) => platform.openLink(page) });
  if (!url) return null;
  return (
    <Button variant="link" title={url} onClick={() => open.mutate(url)}>
      {open.isError ? "It did not open" : children}
    </Button>
  );
}
