import { useMutation } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import {
  type AttemptView,
  type Filter,
  type PieceView,
  platform,
  type TaskView,
  type TranscriptSource,
} from "../shell";
import { isLive } from "../text/tasks";
import { useSearch } from "./useSearch";
import { useTranscript } from "./useTranscript";

type Options = {
  /** The file name that an export suggests. */
  name: string;
  opensAt: "start" | "end";
  /** Whether an agent is working, if the caller knows that better than the file does. */
  live?: boolean;
  openFile?: (path: string) => void;
};

/**
 * The state that the list and its toolbar share. `source` must keep its identity between renders.
 */
export function useViewer(source: TranscriptSource, { name, opensAt, live, openFile }: Options) {
  const [text, setText] = useState("");
  const [filter, setFilter] = useState<Filter>("all");
  const transcript = useTranscript(source, filter, opensAt);
  const search = useSearch(source, { text, filter }, ({ entry }) => {
    void transcript.pages.goToEntry(entry.id);
  });
  const exporting = useMutation({
    mutationFn: async () => {
      const path = await platform.saveTranscript(source, filter, `${name}.md`);
      return path === null ? null : { path, filter };
    },
  });
  return {
    ...transcript,
    source,
    live: live ?? transcript.loaded?.last.live ?? false,
    openFile,
    text,
    setText,
    filter,
    setFilter,
    search,
    exporting,
  };
}

export type ViewerState = ReturnType<typeof useViewer>;

export function useAttemptViewer(
  piece: PieceView,
  task: TaskView,
  attempt: AttemptView,
  opensAt: Options["opensAt"],
) {
  const source = useMemo<TranscriptSource>(
    () => ({ of: "attempt", piece: piece.id, task: task.id, attempt: attempt.number }),
    [piece.id, task.id, attempt.number],
  );
  const live = attempt === task.attempts.at(-1) && isLive(task);
  return useViewer(source, { name: `${piece.name}-${task.id}-${attempt.number}`, opensAt, live });
}
