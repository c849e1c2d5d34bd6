import { Button } from "../components/Button";
import { LineCounts } from "../components/Files";
import { Markdown } from "../components/Markdown";
import type { DiffLine, ToolCall, ToolResult } from "../shell";
import { count, duration, joinFacts } from "../text/format";
import { Fold, type FoldProps } from "./Fold";
import { OWN_COMMANDS } from "./rows";
import { Output, TruncatedLines } from "./TruncatedLines";
import { containsMatch } from "./useHighlight";

export const SIGNS = { same: " ", added: "+", removed: "-", gap: "@@ " };

type Call = { call: ToolCall; result: ToolResult | null; calls: number; live: boolean };

type Props = FoldProps &
  Call & {
    isPromptBelow: boolean;
    searchText: string | undefined;
    openFile: ((path: string) => void) | undefined;
  };

const isProse = ({ form }: ToolCall) => form === "subagent" || form === "plan" || form === "answer";

export function ToolCard({ open, onToggle, ...props }: Props) {
  const { call } = props;
  return (
    <div className="tool">
      <Fold open={open} onToggle={onToggle}>
        <b className="clip tool-name">{call.name}</b>
        <span className={isProse(call) ? "clip" : "clip mono"} title={call.summary}>
          {call.summary}
        </span>
        <Outcome {...props} />
      </Fold>
      {open && (isProse(call) ? <Prose {...props} /> : <Text {...props} />)}
    </div>
  );
}

type BodyProps = Omit<Props, keyof FoldProps>;

function Text({ call, result, searchText }: BodyProps) {
  const isEdit = call.diff.length > 0;
  const output =
    result && (!isEdit || result.is_error || containsMatch(result.output, searchText))
      ? result.output
      : "";
  const input = isEdit || call.input.trim() === call.summary.trim() ? "" : call.input;
  return (
    <>
      {isEdit && (
        <TruncatedLines
          lines={call.diff}
          textOf={(line) => line.text}
          searchText={searchText}
          ends={[24, 6]}
        >
          {diffLine}
        </TruncatedLines>
      )}
      {input && <Output text={input} searchText={searchText} className="dim" />}
      {output && <Output text={output} searchText={searchText} />}
      {!isEdit && !input && !output && <small className="dim tool-note">No output.</small>}
    </>
  );
}

function Prose({ call, result, calls, isPromptBelow, searchText, openFile }: BodyProps) {
  const { output = "", is_error = false, transcript = null } = result ?? {};
  // A subagent's report is shown here only if its own entries, from prompt to report, do not follow
  // below.
  const hasReport = call.form === "subagent" && calls === 0;
  return (
    <>
      {(!isPromptBelow || containsMatch(call.input, searchText)) && (
        <div className="tool-prose">
          <Markdown text={call.input} />
        </div>
      )}
      {output && (hasReport || is_error || containsMatch(output, searchText)) && (
        <div className="tool-prose">
          <Markdown text={output} />
        </div>
      )}
      {transcript && openFile && (
        <div className="tool-note">
          <Button variant="link" onClick={() => openFile(transcript)}>
            Open the Subagent's Transcript
          </Button>
        </div>
      )}
    </>
  );
}

function Outcome({ call, result, calls, live }: Call) {
  if (!result) {
    return <small className={live ? "end go" : "end dim"}>{live ? "running…" : "no result"}</small>;
  }
  // Reprise's own commands have a result while they run, with the output so far. They get an exit
  // code only when they end.
  if (live && OWN_COMMANDS.includes(call.name) && result.exit_code === null && !result.is_error) {
    return <small className="end go">running…</small>;
  }
  const exit = result.exit_code === null ? null : `exit ${result.exit_code}`;
  const took = (result.duration_ms ?? 0) >= 1000 && duration(result.duration_ms ?? 0);
  if (result.is_error) return <small className="end bad">{joinFacts(exit ?? "error", took)}</small>;
  if (call.diff.length > 0) {
    const lines = (change: string) => call.diff.filter((line) => line.change === change).length;
    return <LineCounts added={lines("added")} removed={lines("removed")} />;
  }
  const lines = result.output ? count(result.output.trimEnd().split("\n").length, "line") : "done";
  const size = calls > 0 ? count(calls, "call") : !isProse(call) && (exit ?? lines);
  return <small className="end dim">{joinFacts(size, took)}</small>;
}

const diffLine = ({ change, number, text }: DiffLine) => (
  <span className={`edit-line diff-${change}`}>
    <span className="dim edit-gutter">{change === "gap" ? "⋮" : number}</span>
    <span className="edit-gutter">{change !== "gap" && SIGNS[change]}</span>
    <span>{text}</span>
  </span>
);
