import { type ReactNode, useMemo, useState } from "react";
import { Button } from "../components/Button";
import { LineCounts } from "../components/Files";
import type { DiffLine, ToolCall, ToolResult } from "../shell";
import { count } from "../text/format";
import { Fold, type FoldProps } from "./Fold";
import { OWN_COMMANDS } from "./rows";
import { terminalLines } from "./terminal";

/** A long output shows its start and its end, where a failure usually is. */
const [FIRST_LINES, LAST_LINES] = [6, 12];
const SIGNS = { same: " ", added: "+", removed: "−" };

type Props = FoldProps & {
  call: ToolCall;
  result: ToolResult | null;
  calls: number;
  live: boolean;
};

export function ToolCard({ call, result, calls, live, ...fold }: Props) {
  const isEdit = call.diff.length > 0;
  const output = result && (!isEdit || result.is_error) ? result.output : "";
  const input = isEdit || call.input.trim() === call.summary.trim() ? "" : call.input;
  return (
    <div className="tool">
      <Fold {...fold}>
        <b>{call.name}</b>
        <span className={call.name === "Subagent" ? "clip" : "clip mono"} title={call.summary}>
          {call.summary}
        </span>
        <Outcome call={call} result={result} calls={calls} live={live} />
      </Fold>
      {fold.open && (
        <>
          {isEdit && <Lines lines={call.diff}>{diffLine}</Lines>}
          {input && <Output text={input} className="dim" />}
          {output && <Output text={output} />}
          {!isEdit && !input && !output && <small className="dim tool-note">No output.</small>}
        </>
      )}
    </div>
  );
}

function Outcome({ call, result, calls, live }: Omit<Props, keyof FoldProps>) {
  if (!result) {
    return <small className={live ? "end go" : "end dim"}>{live ? "running…" : "no result"}</small>;
  }
  // Reprise's own commands have their output so far as a result, and a status only at their end.
  if (live && OWN_COMMANDS.includes(call.name) && result.exit_code === null && !result.is_error) {
    return <small className="end go">running…</small>;
  }
  const exit = result.exit_code === null ? null : `exit ${result.exit_code}`;
  if (result.is_error) return <small className="end bad">{exit ?? "error"}</small>;
  if (call.diff.length > 0) {
    const lines = (change: string) => call.diff.filter((line) => line.change === change).length;
    return <LineCounts added={lines("added")} removed={lines("removed")} />;
  }
  const lines = result.output ? count(result.output.trimEnd().split("\n").length, "line") : "done";
  return <small className="end dim">{calls > 0 ? count(calls, "call") : (exit ?? lines)}</small>;
}

const diffLine = ({ change, number, text }: DiffLine) => (
  <span className={`diff diff-${change}`}>
    <span className="dim gutter">{number}</span>
    <span className="gutter">{SIGNS[change]}</span>
    <span>{text}</span>
  </span>
);

function Output({ text, className }: { text: string; className?: string }) {
  const lines = useMemo(() => terminalLines(text), [text]);
  return (
    <Lines lines={lines}>
      {(spans) => (
        <span className={className}>
          {spans.map(({ text, classes }, index) => (
            <span key={index} className={classes}>
              {text}
            </span>
          ))}
        </span>
      )}
    </Lines>
  );
}

function Lines<T>({ lines, children }: { lines: T[]; children: (line: T) => ReactNode }) {
  const [whole, setWhole] = useState(false);
  const hidden = lines.length - FIRST_LINES - LAST_LINES;
  const show = (some: T[]) => some.map((line, index) => <div key={index}>{children(line)}</div>);
  if (whole || hidden < 4) return <div className="lines">{show(lines)}</div>;
  return (
    <div className="lines">
      {show(lines.slice(0, FIRST_LINES))}
      <Button look="link" onClick={() => setWhole(true)}>
        … {hidden} more lines
      </Button>
      {show(lines.slice(-LAST_LINES))}
    </div>
  );
}
