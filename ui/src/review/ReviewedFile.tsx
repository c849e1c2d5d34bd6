import { type FormEvent, useEffect, useRef, useState } from "react";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { useRetainedState } from "../components/useRetainedState";
import { FileDiff } from "../diff/FileDiff";
import { usePieceContext } from "../piece/context";
import type { Comment, DiffFile, PatchLine, ReviewView } from "../shell";
import { ReviewFinding, useFollowUp } from "./ReviewFinding";

/** A comment that is being written, or that became the task `followUp`. */
type LineComment = { at: string; text: string; followUp?: string };

const lineKey = (line: PatchLine) => (line.new === null ? `-${line.old}` : `+${line.new}`);

/** A removed line has no number in the new version, so the comment quotes it. */
const commentOn = (path: string, line: PatchLine, text: string): Comment =>
  line.new === null
    ? {
        path,
        line: null,
        text: `${text}\n\nThat is about the removed line ${line.old}:\n${line.text}`,
      }
    : { path, line: line.new, text };

type Props = { review: ReviewView; file: DiffFile; targetLine: number | undefined };

export function ReviewedFile({ review, file, targetLine }: Props) {
  const { piece } = usePieceContext();
  const key = `remarks/${piece.id}/${file.path}/${file.new?.object}`;
  const [lineComments, setLineComments] = useRetainedState<LineComment[]>(key, () => []);
  const [focused, setFocused] = useState<string | null>(null);
  const findings = (line: number | null) =>
    review.verdict?.findings.map(
      (finding, index) =>
        finding.path === file.path &&
        finding.line === line && (
          <div key={finding.text} className="remark">
            <ReviewFinding
              finding={finding}
              followUp={review.follow_ups[index]}
              location={<small className="dim">From the verdict</small>}
            />
          </div>
        ),
    );

  const comment = (line: PatchLine) => {
    const at = lineKey(line);
    const isOpen = lineComments.some(
      (lineComment) => lineComment.at === at && !lineComment.followUp,
    );
    if (!isOpen) setLineComments([...lineComments, { at, text: "" }]);
    setFocused(at);
  };
  const render = (line: PatchLine, lineComment: LineComment) => {
    const made = commentOn(file.path, line, lineComment.text);
    const replace = (next: LineComment[]) =>
      setLineComments(lineComments.flatMap((it) => (it === lineComment ? next : it)));
    return (
      <div key={lineComment.followUp ?? ""} className="remark">
        {lineComment.followUp ? (
          <ReviewFinding
            finding={{ ...made, text: lineComment.text }}
            followUp={lineComment.followUp}
          />
        ) : (
          <CommentForm
            text={lineComment.text}
            comment={made}
            onFocusTaken={focused === lineComment.at ? () => setFocused(null) : undefined}
            onChange={(change) => replace([{ ...lineComment, ...change }])}
            onCancel={() => replace([])}
          />
        )}
      </div>
    );
  };
  const below = (line: PatchLine) => (
    <>
      {line.new !== null && findings(line.new)}
      {lineComments
        .filter(({ at }) => at === lineKey(line))
        .map((lineComment) => render(line, lineComment))}
    </>
  );
  return (
    <FileDiff piece={piece.id} file={file} targetLine={targetLine} commenting={{ comment, below }}>
      {findings(null)}
    </FileDiff>
  );
}

type FormProps = {
  text: string;
  comment: Comment;
  /** Set only while the form should take the focus, since scrolling remounts it. */
  onFocusTaken: (() => void) | undefined;
  onChange: (change: Partial<LineComment>) => void;
  onCancel: () => void;
};

function CommentForm({ text, comment, onFocusTaken, onChange, onCancel }: FormProps) {
  const add = useFollowUp();
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    if (onFocusTaken) field.current?.focus();
    onFocusTaken?.();
  }, [onFocusTaken]);
  const isReady = text.trim() !== "" && !add.isPending;
  const leave = (then: () => void) => {
    field.current?.closest("section")?.focus({ preventScroll: true });
    then();
  };
  const send = (event: Pick<FormEvent, "preventDefault">) => {
    event.preventDefault();
    if (!isReady) return;
    add.mutate(comment, {
      onSuccess: ({ tasks }) => leave(() => onChange({ followUp: tasks.at(-1)?.id })),
    });
  };
  return (
    <form className="field" onSubmit={send}>
      <textarea
        ref={field}
        aria-label="Comment"
        placeholder="What should change here?"
        rows={2}
        value={text}
        onChange={(event) => onChange({ text: event.target.value })}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) send(event);
          if (event.key === "Escape" && text.trim() === "") leave(onCancel);
        }}
      />
      <RefusalBanner error={add.error} />
      <div className="row">
        <small className="dim clip">An agent takes it up at once.</small>
        <Button className="end" onClick={() => leave(onCancel)}>
          Cancel
        </Button>
        <Button type="submit" variant="lead" disabled={!isReady}>
          Add Follow-up Task
        </Button>
      </div>
    </form>
  );
}
