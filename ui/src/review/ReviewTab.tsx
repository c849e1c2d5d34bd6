import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ClipboardList } from "lucide-react";
import { useState } from "react";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { Select } from "../components/Dropdown";
import { Empty, Loaded } from "../components/Loaded";
import { useRetainedState } from "../components/useRetainedState";
import { FileList } from "../diff/FileList";
import { reviewQuery } from "../diff/queries";
import { usePieceContext } from "../piece/context";
import type { DiffFile, PieceView, ReviewView } from "../shell";
import { taskName } from "../text/tasks";
import { ReviewBar } from "./ReviewBar";
import { type Draft, ReviewedFile } from "./ReviewedFile";
import { Summary } from "./Summary";
import "../diff/diff.css";
import "./review.css";

/**
 * What Review shows. With no `path` it shows the summary, and with no `task` it lists the whole
 * piece's files.
 */
export type ReviewSelection = { task?: string; path?: string; line?: number };

/** Unsent comments, with the version of the file that they are on and the task whose changes were listed. */
type Written = { task: string | undefined; file: DiffFile; drafts: Draft[] };

/** A value that changes whenever the review may have changed. */
const versionOf = (piece: PieceView) => [
  piece.state,
  piece.verdict,
  piece.being_judged,
  piece.pull_request,
  piece.tasks.map((task) => `${task.state}${task.commit}`).join(),
];

export function ReviewTab() {
  const { piece } = usePieceContext();
  if (piece.state !== "draft") return <Started key={piece.id} piece={piece} />;
  return (
    <Empty title="Nothing to review yet">
      <p>Start the piece. What lands on its branch will show here.</p>
    </Empty>
  );
}

function Started({ piece }: { piece: PieceView }) {
  const [into, setInto] = useState<string | null>(null);
  const query = useQuery({
    ...reviewQuery(piece.id, { of: "piece" }, versionOf(piece), { into }),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={query} what="the review">
      {(review) => (
        <div className="screen">
          <ReviewBar
            review={review}
            isOutdated={query.isPlaceholderData}
            into={into}
            onInto={setInto}
            reload={query.refetch}
          />
          <Browser piece={piece} review={review} />
        </div>
      )}
    </Loaded>
  );
}

function Browser({ piece, review }: { piece: PieceView; review: ReviewView }) {
  const [selection, select] = useRetainedState<ReviewSelection>(
    `review/${piece.id}/${piece.branch}`,
    () => ({}),
  );
  const landed = piece.tasks.filter((task) => task.commit);
  const task = landed.find(({ id }) => id === selection.task);
  const share = useQuery({
    ...reviewQuery(piece.id, { of: "task", task: task?.id ?? "" }, task?.commit),
    enabled: task !== undefined,
  });
  const files = task ? share.data?.files : review.files;
  // A file stays as it was while a comment on it is being written, whatever lands meanwhile.
  const [written, setWritten] = useRetainedState<Written[]>(
    `comments/${piece.id}/${piece.branch}`,
    () => [],
  );
  const asked = files?.find(({ path }) => path === selection.path);
  const current = asked ?? (selection.path === undefined ? undefined : files?.[0]);
  const held = written.find((it) => it.task === task?.id && it.file.path === selection.path);
  const file = held?.file ?? current;
  const open =
    held ??
    written.find((it) => it.file.path === file?.path && it.file.new?.object === file.new?.object);
  const setDrafts = (file: DiffFile, drafts: Draft[]) => {
    const others = written.filter((it) => it !== open);
    setWritten(drafts.length > 0 ? [...others, { task: task?.id, file, drafts }] : others);
    select({ ...selection, path: file.path });
  };
  return (
    <div className="diff">
      <div className="diff-files">
        <Button
          variant="quiet"
          aria-current={!file}
          onClick={() => select({ task: selection.task })}
        >
          <ClipboardList size={14} />
          Summary
        </Button>
        <Select
          aria-label="Whose changes to list"
          value={task?.id ?? ""}
          onChange={(event) => select({ task: event.target.value, path: selection.path ?? "" })}
        >
          <option value="">All changes</option>
          {landed.map((each) => (
            <option key={each.id} value={each.id}>
              {taskName(each)}
            </option>
          ))}
        </Select>
        <RefusalBanner error={task && share.error} />
        {files && (
          <FileList
            files={files}
            shown={file?.path}
            show={(path) => select({ task: selection.task, path })}
          />
        )}
      </div>
      {file ? (
        <ReviewedFile
          key={`${task?.id}/${file.path}`}
          review={review}
          file={file}
          targetLine={selection.line}
          drafts={open?.drafts ?? []}
          setDrafts={(drafts) => setDrafts(file, drafts)}
        />
      ) : (
        <Summary review={review} select={select} />
      )}
    </div>
  );
}
