import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Empty, Loaded } from "../components/Loaded";
import type { DiffScope, PieceView } from "../shell";
import { FileDiff } from "./FileDiff";
import { FileList } from "./FileList";
import { reviewQuery } from "./queries";
import "./diff.css";

type Props = { piece: PieceView; task: string | null; attempt: number | null };

/**
 * Shows the changes in an attempt's snapshot. With no task, it shows what has landed on the piece's
 * branch.
 */
export function ChangesView({ piece, task, attempt }: Props) {
  const [path, setPath] = useState<string>();
  const scope: DiffScope = task === null ? { of: "piece" } : { of: "attempt", task, attempt };
  const version = [...piece.tasks, ...(piece.judge ? [piece.judge] : [])]
    .filter(({ id }) => task === null || id === task)
    .map(({ commit, attempts }) => [commit, attempts.map((it) => [it.snapshot, it.ended_at])]);
  const query = useQuery({
    ...reviewQuery(piece.id, scope, version),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={query} what="the changes">
      {({ files, range }) => {
        const file = files.find((it) => it.path === path) ?? files[0];
        if (!file) {
          return (
            <Empty title={range ? "No file has changed" : "No changes are kept yet"}>
              <p>{range ? "The transcript tells what it did." : "They show once a launch ends."}</p>
            </Empty>
          );
        }
        return (
          <div className="diff">
            <div className="diff-files">
              <FileList files={files} shown={file.path} show={setPath} />
            </div>
            <FileDiff key={file.path} piece={piece.id} file={file} />
          </div>
        );
      }}
    </Loaded>
  );
}
