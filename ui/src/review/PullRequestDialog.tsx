import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { RefusalBanner } from "../components/Banner";
import { Select } from "../components/Dropdown";
import { FormDialog } from "../components/FormDialog";
import { useRetainedState } from "../components/useRetainedState";
import { usePieceContext } from "../piece/context";
import { call, type PullRequestDraft, type PullRequestResult, type ReviewView } from "../shell";
import {
  Additions,
  BranchField,
  Caveats,
  useExtrasAgreement,
  usePendingGate,
  useReviewInto,
} from "./SendingParts";

const TITLE = "Pull Request";

type Props = { review: ReviewView; onSent: (sent: PullRequestResult) => void; onClose: () => void };

export function PullRequestDialog(props: Props) {
  const { piece } = usePieceContext();
  const { data, error } = useQuery({
    queryKey: ["pull-request", piece.id],
    queryFn: async () => {
      // The pull request may have been merged or opened by hand since the forge was last asked.
      if (piece.pull_request)
        void call("CheckPullRequest", { piece: piece.id }).catch(() => undefined);
      return call("DraftPullRequest", { piece: piece.id });
    },
    gcTime: 0,
  });
  if (data?.remotes.length) return <Form drafted={data} {...props} />;
  if (!data && !error) return null;
  const noRemote = "The repository has no remote. Add one with git, or merge the piece here.";
  return (
    <FormDialog title={TITLE} text={data && noRemote} onClose={props.onClose}>
      <RefusalBanner error={error} />
    </FormDialog>
  );
}

function Form({ review, drafted, onSent, onClose }: Props & { drafted: PullRequestDraft }) {
  const { piece } = usePieceContext();
  const [seen] = useState(review.tip);
  const [edits, setEdits, forget] = useRetainedState<{ title?: string; body?: string }>(
    `pull-request/${piece.id}`,
    () => ({}),
  );
  const { title = drafted.title, body = drafted.body } = edits;
  const other = review.branches.find((it) => it === review.merge?.into && it !== review.target);
  const [target, setTarget] = useState(other ?? drafted.target ?? "");
  const [remote, setRemote] = useState(drafted.remotes[0]?.name ?? "");
  const [isTicked, setTicked] = useState(false);
  const { program, url } = drafted.remotes.find(({ name }) => name === remote) ?? {};
  const isOpen = piece.pull_request?.opened === true && piece.pull_request.remote === remote;
  const hasDescription = isOpen ? isTicked : Boolean(program ?? url);
  const [label, then] = isOpen
    ? ["Push and Update", ", which updates its pull request"]
    : program
      ? [
          "Push and Open",
          `, and opens the pull request with ${program}. From a fork, that goes upstream`,
        ]
      : url
        ? ["Push and Compare", ", and opens the compare page. With gh or glab it would do the rest"]
        : ["Push", ", which has no page for a pull request"];
  const query = useReviewInto(review, target.trim(), remote);
  const { extrasPrompt, isAgreed, needsAgreement } = useExtrasAgreement(
    query.data?.merge,
    true,
    "Push that too",
  );
  const { choice, cancel, no_gate } = usePendingGate(review.gate_before_push, onClose);
  const run = async () => {
    const words = hasDescription ? { title, body } : { title: null, body: null };
    const into = target.trim() === drafted.target ? null : target.trim();
    const draft = isTicked && !isOpen;
    const request = { piece: piece.id, remote, target: into, draft, seen, no_gate, ...words };
    const sent = await call("OpenPullRequest", { ...request, with_extras: isAgreed });
    if (!sent.problem) forget();
    onSent(sent);
  };
  return (
    <FormDialog
      title={TITLE}
      text={`This pushes ${review.branch} to ${url ?? remote}${then}.`}
      submit={{ label, disabled: query.isPending || needsAgreement || !title.trim(), run }}
      onClose={cancel}
    >
      <Caveats review={review} />
      <div className="destination">
        <BranchField review={review} value={target} onChange={setTarget} />
        {drafted.remotes.length > 1 && (
          <Select aria-label="Remote" value={remote} onChange={(it) => setRemote(it.target.value)}>
            {drafted.remotes.map(({ name }) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        )}
      </div>
      {query.data && <Additions review={query.data} />}
      {extrasPrompt}
      {choice}
      {program && (
        <label className="row">
          <input type="checkbox" checked={isTicked} onChange={() => setTicked(!isTicked)} />
          <span>{isOpen ? "Replace its title and description" : "Open it as a draft"}</span>
        </label>
      )}
      {hasDescription && (
        <>
          <label className="field">
            <span>Title</span>
            <input
              value={title}
              onChange={(it) => setEdits({ ...edits, title: it.target.value })}
            />
          </label>
          <label className="field">
            <span>Description</span>
            <textarea
              className="mono description"
              value={body}
              onChange={(it) => setEdits({ ...edits, body: it.target.value })}
            />
          </label>
        </>
      )}
    </FormDialog>
  );
}
