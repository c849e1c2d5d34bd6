// A command's output as a terminal would have shown it: colours kept, other escapes dropped.

import Anser from "anser";

export type Span = { text: string; classes: string };

const ESC = "\x1b";
const OTHER_ESCAPES = new RegExp(
  [
    `${ESC}[\\]PX^_][^\x07${ESC}\n]*(?:\x07|${ESC}\\\\)?`,
    `${ESC}\\[(?![\\d;]*m)[0-?]*[ -/]*[@-~]?`,
    `${ESC}(?!\\[)[ -/]*[0-~]?`,
    "[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]",
  ].join("|"),
  "g",
);

export function terminalLines(output: string): Span[][] {
  const text = output
    .replace(OTHER_ESCAPES, "")
    .split("\n")
    // A carriage return lets a progress line write over itself.
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
  const lines: Span[][] = [[]];
  for (const { content, fg, decorations } of Anser.ansiToJson(text, { use_classes: true })) {
    const styles = decorations.map((decoration) => `ansi-${decoration}`);
    const classes = [fg?.replace("bright-", ""), ...styles].filter(Boolean).join(" ");
    content.split("\n").forEach((part, index) => {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ text: part, classes });
    });
  }
  return lines.slice(0, lines.findLastIndex((line) => line.length > 0) + 1);
}
