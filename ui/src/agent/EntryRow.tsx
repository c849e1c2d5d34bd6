import type { ReactNode } from "react";
import { Sentence } from "../components/Banner";
import { Markdown } from "../components/Markdown";
import { LevelIcon } from "../components/State";
import type { Level } from "../shell";
import { Fold, type FoldProps } from "./Fold";
import type { Row } from "./rows";
import { ToolCard } from "./ToolCard";

const TONES: Record<Level, string> = { info: "dim", success: "ok", warning: "wait", error: "bad" };

type Props = FoldProps & { row: Row; live: boolean };

export function EntryRow(props: Props) {
  return (
    <>
      <Body {...props} />
      {props.row.entry.cut && (
        <small className="dim">This entry is very long, so only part of it is shown.</small>
      )}
    </>
  );
}

function Body({ row: { entry, calls, within }, live, ...fold }: Props) {
  const folded = (title: string, body: ReactNode) => (
    <div className="aside">
      <Fold {...fold}>{title}</Fold>
      {fold.open && body}
    </div>
  );
  switch (entry.kind) {
    case "assistant":
      return <Markdown text={entry.text} />;
    case "thinking":
      return folded("Thinking", <Markdown text={entry.text} />);
    case "unknown":
      return folded("A line that could not be read", <pre className="prose">{entry.text}</pre>);
    case "tool":
      return (
        <ToolCard call={entry.call} result={entry.result} calls={calls} live={live} {...fold} />
      );
    case "user":
      if (entry.brief) return folded("Brief", <Markdown text={entry.text} />);
      return (
        <div className="told">
          <small className="go">To the {within.length > 0 ? "subagent" : "agent"}</small>
          <Markdown text={entry.text} />
        </div>
      );
    case "notice":
      return (
        <div className={`row rule ${TONES[entry.level]}`}>
          {entry.level !== "info" && <LevelIcon level={entry.level} />}
          <small className="prose">
            <Sentence text={entry.text} />
          </small>
        </div>
      );
  }
}
