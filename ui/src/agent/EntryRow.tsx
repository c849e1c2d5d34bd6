import { Braces, Check, Copy, X } from "lucide-react";
import type { ReactNode } from "react";
import { TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Markdown } from "../components/Markdown";
import { LevelIcon } from "../components/State";
import { useCopy } from "../components/useCopy";
import type { Entry, Level } from "../shell";
import { duration } from "../text/format";
import { Fold, type FoldProps } from "./Fold";
import type { Inspected } from "./RawDialog";
import type { Row } from "./rows";
import { SIGNS, ToolCard } from "./ToolCard";
import { withoutEscapes } from "./terminal";

const TONES: Record<Level, string> = { info: "dim", success: "ok", warning: "wait", error: "bad" };

type Props = FoldProps & {
  row: Row;
  live: boolean;
  /** Set for the entry that a search has just found. */
  found: { text: string; excerpt: string | null } | null;
  inspect: (inspected: Inspected) => void;
  openFile: ((path: string) => void) | undefined;
};

export function EntryRow(props: Props) {
  const { row, found, inspect } = props;
  const { entry } = row;
  const copy = useCopy();
  const CopyIcon = copy.isSuccess ? Check : copy.isError ? X : Copy;
  return (
    <>
      <Body {...props} />
      {entry.cut && (
        <small className="dim cut-note">
          This entry is very long, so only part of it is shown.{" "}
          <Button variant="link" onClick={() => inspect({ entry, json: false })}>
            Show All of It
          </Button>
        </small>
      )}
      {found?.excerpt && (
        <small className="cut-note">
          <span className="dim">In the part left out:</span> <code>…{found.excerpt}…</code>
        </small>
      )}
      <div className="row entry-actions">
        {entry.at && (
          <time className="dim figures" dateTime={entry.at}>
            {new Date(entry.at).toLocaleString("en", { ...WHEN, hourCycle: "h23" })}
          </time>
        )}
        <Button
          variant="quiet"
          className="more"
          aria-label={copy.isSuccess ? "Copied" : copy.isError ? "Not copied" : "Copy"}
          title="Copy"
          onClick={() => copy.mutate(textOf(entry))}
          onBlur={copy.reset}
          onMouseLeave={copy.reset}
        >
          <CopyIcon size={13} />
        </Button>
        <Button
          variant="quiet"
          className="more"
          aria-label="Raw JSON"
          title="Raw JSON"
          onClick={() => inspect({ entry, json: true })}
        >
          <Braces size={13} />
        </Button>
      </div>
    </>
  );
}

const WHEN = { dateStyle: "medium", timeStyle: "medium" } as const;

function textOf(entry: Entry): string {
  if (entry.kind !== "tool") return withoutEscapes(entry.text);
  const diff = entry.call.diff.map(({ change, text }) => SIGNS[change] + text).join("\n");
  return withoutEscapes(`${diff || entry.call.input}\n\n${entry.result?.output ?? ""}`);
}

function Body({ row, live, found, openFile, open, onToggle }: Props) {
  const { entry, calls, isPromptBelow, afterMs } = row;
  const fold = { open, onToggle };
  const folded = (title: string, body: () => ReactNode) => (
    <div className="aside">
      <Fold {...fold}>{title}</Fold>
      {open && body()}
    </div>
  );
  if (entry.kind === "tool") {
    const { call, result } = entry;
    return (
      <ToolCard
        {...{ call, result, calls, isPromptBelow, live, openFile }}
        searchText={found?.text}
        {...fold}
      />
    );
  }
  const markdown = () => <Markdown text={entry.text} />;
  const verbatim = () => <pre className="prose">{withoutEscapes(entry.text)}</pre>;
  switch (entry.kind) {
    case "assistant":
      return (
        <div>
          {entry.reviewer && <small className="speaker">Reviewer</small>}
          {markdown()}
        </div>
      );
    case "thinking":
      return folded(
        (afterMs ?? 0) >= 1000 ? `Thought for ${duration(afterMs ?? 0)}` : "Thinking",
        markdown,
      );
    case "context":
      return folded(entry.title, verbatim);
    case "unknown":
      return folded(unknownTitle(entry.text), verbatim);
    case "user": {
      if (entry.brief) return folded(entry.reviewer ? "The reviewer's brief" : "Brief", markdown);
      const recipient = entry.parent !== null ? "subagent" : entry.reviewer ? "reviewer" : "agent";
      return (
        <div className="user-message">
          <small className="go">To the {recipient}</small>
          {markdown()}
        </div>
      );
    }
    case "notice":
      return (
        <div className={`row rule ${TONES[entry.level]}`}>
          {entry.level !== "info" && <LevelIcon level={entry.level} />}
          <small className="prose">
            <TextWithCode text={withoutEscapes(entry.text)} />
          </small>
        </div>
      );
  }
}

function unknownTitle(line: string): string {
  try {
    const { type } = JSON.parse(line);
    if (typeof type === "string") return `A record of an unknown sort: ${type.slice(0, 60)}`;
  } catch {
    // The line is incomplete, or is not JSON.
  }
  return "A line that could not be read";
}
