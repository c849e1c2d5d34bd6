import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { Button } from "../components/Button";
import { Empty, Loaded } from "../components/Loaded";
import type { DiffFile, PieceId } from "../shell";
import { bytes, count, joinFacts } from "../text/format";
import { type Commenting, DiffLines } from "./DiffLines";
import { patchQuery } from "./queries";
import type { Layout } from "./rows";

const LAYOUT = "diff-layout";
const LAYOUTS = [
  ["unified", "Unified"],
  ["split", "Side by Side"],
] as const;
const MODES: Record<string, string> = {
  "100644": "a plain file",
  "100755": "executable",
  "120000": "a symbolic link",
  "160000": "a submodule",
};

type Props = {
  piece: PieceId;
  file: DiffFile;
  targetLine?: number;
  commenting?: Commenting;
  /** Shown between the heading and the lines. */
  children?: ReactNode;
};

export function FileDiff({ piece, file, targetLine, commenting, children }: Props) {
  const [layout, setLayout] = useState<Layout>(() =>
    localStorage.getItem(LAYOUT) === "split" ? "split" : "unified",
  );
  // The whole file is shown if there is a target line, since that may lie outside every hunk.
  const [whole, setWhole] = useState(targetLine !== undefined);
  const hasLines = file.content === "text" && file.added + file.removed > 0;
  const hasSides = hasLines && file.old !== null && file.new !== null;
  const choose = (next: Layout) => {
    localStorage.setItem(LAYOUT, next);
    setLayout(next);
  };
  return (
    <div className="screen">
      <div className="row buttons file-heading">
        <span className="grow">
          <code className="prose">{file.path}</code> <small className="dim">{noteOn(file)}</small>
        </span>
        {hasSides && (
          <label className="row whole">
            <input type="checkbox" checked={whole} onChange={() => setWhole(!whole)} />
            <small>Whole file</small>
          </label>
        )}
        {hasLines && (
          <span className="segments">
            {LAYOUTS.map(([value, label]) => (
              <Button key={value} aria-pressed={layout === value} onClick={() => choose(value)}>
                {label}
              </Button>
            ))}
          </span>
        )}
      </div>
      {children}
      {hasLines ? (
        <Text
          {...{ piece, file, targetLine, commenting, whole }}
          layout={hasSides ? layout : "unified"}
        />
      ) : (
        <NoDiff file={file} />
      )}
    </div>
  );
}

function noteOn({ status, old_path, old, new: next }: DiffFile) {
  return joinFacts(
    status === "renamed" ? `renamed from ${old_path}` : status !== "modified" && status,
    next && next.mode !== (old?.mode ?? "100644") && `now ${MODES[next.mode] ?? next.mode}`,
  );
}

function Text({ piece, file, whole, ...rest }: Props & { whole: boolean; layout: Layout }) {
  return (
    <Loaded query={useQuery(patchQuery(piece, file, whole))} what="the file">
      {(patch) => (
        <>
          <DiffLines key={`${whole}/${rest.layout}`} path={file.path} patch={patch} {...rest} />
          {patch.omitted > 0 && (
            <p className="dim omitted">
              Too long to show in full: {count(patch.omitted, "more line")}. Read the rest with git.
            </p>
          )}
        </>
      )}
    </Loaded>
  );
}

function NoDiff({ file }: { file: DiffFile }) {
  const versions = [file.old, file.new].flatMap((version) => version ?? []);
  const sizes = versions.map((version) => bytes(version.bytes)).join(" → ");
  const commits = versions.map((version) => version.object.slice(0, 8)).join(" → ");
  const [title, text] = {
    text: [
      "No line has changed",
      versions.length < 2 ? "It is empty." : "Its content is the same.",
    ],
    binary: ["A binary file", `${sizes}. Check out the branch to open it.`],
    too_large: ["Too large to show", `${sizes}. Read it with git.`],
    submodule: ["A submodule", `Its commit: ${commits}`],
  }[file.content];
  return (
    <Empty title={title ?? ""}>
      <p>{text}</p>
    </Empty>
  );
}
