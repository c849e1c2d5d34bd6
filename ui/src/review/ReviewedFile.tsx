import { type FormEvent, useEffect, useRef, useState } from "react";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { useKept } from "../components/useKept";
import { FileDiff } from "../diff/FileDiff";
import { useShown } from "../piece/context";
import type { Comment, DiffFile, PatchLine, ReviewView } from "../shell";
import { Finding, useFollowUp } from "./Finding";

/** A comment that is being written, or that became the task `followUp`. */
type Remark = { at: string; text: string; followUp?: string };

const placeOf = (line: PatchLine) => (line.new === null ? `-${line.old}` : `+${line.new}`);

/** A removed line has no number in the work, so the comment quotes it. */
const commentOn = (path: string, line: PatchLine, text: string): Comment =>
  line.new === null
    ? {
        path,
        line: null,
        text: `${text}\n\nThat is about the removed line ${line.old}:\n${line.text}`,
      }
    : { path, line: line.new, text };

type Props = { review: ReviewView; file: DiffFile; goal: number | undefined };

export function ReviewedFile({ review, file, goal }: Props) {
  const { piece } = useShown();
  const key = `remarks/${piece.id}/${file.path}/${file.new?.object}`;
  const [remarks, setRemarks] = useKept<Remark[]>(key, () => []);
  const [focused, setFocused] = useState<string | null>(null);
  const findings = (line: number | null) =>
    review.verdict?.findings.map(
      (finding, index) =>
        finding.path === file.path &&
        finding.line === line && (
          <div key={finding.text} className="remark">
            <Finding
              finding={finding}
              followUp={review.follow_ups[index]}
              place={<small className="dim">From the verdict</small>}
            />
          </div>
        ),
    );

  const comment = (line: PatchLine) => {
    const at = placeOf(line);
    const isOpen = remarks.some((remark) => remark.at === at && !remark.followUp);
    if (!isOpen) setRemarks([...remarks, { at, text: "" }]);
    setFocused(at);
  };
  const draw = (line: PatchLine, remark: Remark) => {
    const made = commentOn(file.path, line, remark.text);
    const replace = (next: Remark[]) =>
      setRemarks(remarks.flatMap((it) => (it === remark ? next : it)));
    return (
      <div key={remark.followUp ?? ""} className="remark">
        {remark.followUp ? (
          <Finding finding={{ ...made, text: remark.text }} followUp={remark.followUp} />
        ) : (
          <CommentForm
            text={remark.text}
            comment={made}
            onFocusTaken={focused === remark.at ? () => setFocused(null) : undefined}
            onChange={(change) => replace([{ ...remark, ...change }])}
            onCancel={() => replace([])}
          />
        )}
      </div>
    );
  };
  const below = (line: PatchLine) => (
    <>
      {line.new !== null && findings(line.new)}
      {remarks.filter(({ at }) => at === placeOf(line)).map((remark) => draw(line, remark))}
    </>
  );
  return (
    <FileDiff piece={piece.id} file={file} goal={goal} margin={{ comment, below }}>
      {findings(null)}
    </FileDiff>
  );
}

type FormProps = {
  text: string;
  comment: Comment;
  /** Only while it is to take the focus, since scrolling draws it anew. */
  onFocusTaken: (() => void) | undefined;
  onChange: (change: Partial<Remark>) => void;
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
        <Button type="submit" look="lead" disabled={!isReady}>
          Add Follow-up Task
        </Button>
      </div>
    </form>
  );
}
