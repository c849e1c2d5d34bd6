import { type ReactNode, useMemo, useState } from "react";
import { Button } from "../components/Button";
import { type Span, terminalLines } from "./terminal";
import { containsMatch } from "./useHighlight";

/** Longer lines are cut, since a line of megabytes would fill many screens. */
const LONG_LINE = 2000;

type Props<T> = {
  lines: T[];
  textOf: (line: T) => string;
  /** A line that contains this text is never hidden. */
  searchText: string | undefined;
  /**
   * How many lines to show from the start of a long text, and from its end, where a failure usually
   * is.
   */
  ends: [number, number];
  children: (line: T) => ReactNode;
};

export function TruncatedLines<T>({
  lines,
  textOf,
  searchText,
  ends: [first, last],
  children,
}: Props<T>) {
  const [whole, setWhole] = useState(false);
  const isMatch = (line: T) => containsMatch(textOf(line), searchText);
  const show = (some: T[]) =>
    some.map((line, index) =>
      !whole && textOf(line).length > LONG_LINE && !isMatch(line) ? (
        <div key={index}>
          <span>{textOf(line).slice(0, LONG_LINE / 4)}</span>
          {more(`${textOf(line).length - LONG_LINE / 4} more characters`)}
        </div>
      ) : (
        <div key={index}>{children(line)}</div>
      ),
    );
  const more = (words: string) => (
    <Button variant="link" onClick={() => setWhole(true)}>
      … {words}
    </Button>
  );
  const hidden = lines.slice(first, -last);
  if (whole || hidden.length < 4 || hidden.some(isMatch)) {
    return <div className="tool-lines">{show(lines)}</div>;
  }
  return (
    <div className="tool-lines">
      {show(lines.slice(0, first))}
      {more(`${hidden.length} more lines`)}
      {show(lines.slice(-last))}
    </div>
  );
}

const textOf = (spans: Span[]) => spans.map((span) => span.text).join("");

type OutputProps = { text: string; searchText: string | undefined; className?: string };

export function Output({ text, searchText, className }: OutputProps) {
  const lines = useMemo(() => terminalLines(text), [text]);
  return (
    <TruncatedLines lines={lines} textOf={textOf} searchText={searchText} ends={[6, 12]}>
      {(spans) => (
        <span className={className}>
          {spans.map(({ text, classes }, index) => (
            <span key={index} className={classes}>
              {text}
            </span>
          ))}
        </span>
      )}
    </TruncatedLines>
  );
}
