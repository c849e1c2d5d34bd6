import { type FormEvent, useEffect, useRef, useState } from "react";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { FileDiff } from "../diff/FileDiff";
import { usePieceContext } from "../piece/context";
import type { Comment, DiffFile, PatchLine, ReviewView } from "../shell";
import { joinFacts } from "../text/format";
import { ReviewFinding, useFollowUp } from "./ReviewFinding";
import { isSameComment, useLocated } from "./useLocated";

/** A comment that is being written. */
export type Draft = { at: string; text: string };

const lineKey = (line: PatchLine) => (line.new === null ? `-${line.old}` : `+${line.new}`);

/** A removed line has no number in the new version, so the comment quotes it. */
const commentOn = ({ path, new: next }: DiffFile, line: PatchLine, text: string): Comment =>
  line.new === null
    ? {
        path,
        line: null,
        version: null,
        text: `${text}\n\nThat is about the removed line ${line.old}:\n${line.text}`,
      }
    : { path, line: line.new, version: next?.object ?? null, text };

type Props = {
  review: ReviewView;
  file: DiffFile;
  targetLine: number | undefined;
  drafts: Draft[];
  setDrafts: (drafts: Draft[]) => void;
};

export function ReviewedFile({ review, file, targetLine, drafts, setDrafts }: Props) {
  const { piece } = usePieceContext();
  const [focused, setFocused] = useState<string | null>(null);
  const findings = review.verdict?.findings ?? [];
  const isFinding = (comment: Comment) => findings.some((it) => isSameComment(it, comment));
  const followedUp = piece.tasks.flatMap(({ comment }) =>
    comment && !isFinding(comment) ? comment : [],
  );
  const located = useLocated(
    [...findings, ...followedUp].filter(({ path }) => path === file.path),
    file.new?.object ?? null,
  );
  const remarksAt = (at: number | null) =>
    located
      ?.filter(({ line }) => line === at)
      .map(({ comment }) => (
        <div key={JSON.stringify(comment)} className="remark">
          <ReviewFinding
            finding={comment}
            location={
              <small className="dim">
                {joinFacts(
                  isFinding(comment) && "From the verdict",
                  at === null && comment.line !== null && "On a line that has changed since",
                )}
              </small>
            }
          />
        </div>
      ));

  const comment = (line: PatchLine) => {
    const at = lineKey(line);
    if (!drafts.some((draft) => draft.at === at)) setDrafts([...drafts, { at, text: "" }]);
    setFocused(at);
  };
  const below = (line: PatchLine) => {
    const draft = drafts.find(({ at }) => at === lineKey(line));
    const others = drafts.filter((other) => other !== draft);
    return (
      <>
        {line.new !== null && remarksAt(line.new)}
        {draft && (
          <div className="remark">
            <CommentForm
              text={draft.text}
              comment={commentOn(file, line, draft.text)}
              onFocusTaken={focused === draft.at ? () => setFocused(null) : undefined}
              onChange={(text) => setDrafts([...others, { ...draft, text }])}
              onClose={() => setDrafts(others)}
            />
          </div>
        )}
      </>
    );
  };
  return (
    <FileDiff piece={piece.id} file={file} targetLine={targetLine} commenting={{ comment, below }}>
      {remarksAt(null)}
    </FileDiff>
  );
}

type FormProps = {
  text: string;
  comment: Comment;
  /** Set only while the form should take the focus, since scrolling remounts it. */
  onFocusTaken: (() => void) | undefined;
  onChange: (text: string) => void;
  onClose: () => void;
};

function CommentForm({ text, comment, onFocusTaken, onChange, onClose }: FormProps) {
  const add = useFollowUp();
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (onFocusTaken) field.current?.focus();
    onFocusTaken?.();
  }, [onFocusTaken]);
  const isReady = text.trim() !== "" && !add.isPending;
  const leave = () => {
    field.current?.closest("section")?.focus({ preventScroll: true });
    onClose();
  };
  const send = (event: Pick<FormEvent, "preventDefault">) => {
    event.preventDefault();
    if (!isReady) return;
    add.mutate(comment, { onSuccess: leave });
  };
  return (
    <form className="field" onSubmit={send}>
      <textarea
        ref={field}
        aria-label="Comment"
        placeholder="What should change here?"
        rows={2}
        value={text}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) send(event);
          if (event.key === "Escape" && text.trim() === "") leave();
        }}
      />
      <RefusalBanner error={add.error} />
      <div className="row">
        <small className="dim clip">An agent takes it up at once.</small>
        <Button className="end" onClick={leave}>
          Cancel
        </Button>
        <Button type="submit" variant="lead" disabled={!isReady}>
          Add Follow-up Task
        </Button>
      </div>
    </form>
  );
}
