// A command's output as a terminal would have shown it: colours kept, other escapes dropped.

import Anser from "anser";

export type Span = { text: string; classes: string };

const ESC = "\x1b";
/**
 * Matches control characters and every escape sequence except a colour. The `ansi-regex` package
 * does not fit: it misses control characters and the unfinished sequences at the end of live output.
 */
const OTHER_ESCAPES = new RegExp(
  [
    `${ESC}[\\]PX^_][^\x07${ESC}\n]*(?:\x07|${ESC}\\\\)?`,
    `${ESC}\\[(?![\\d;]*m)[0-?]*[ -/]*[@-~]?`,
    `${ESC}(?!\\[)[ -/]*[0-~]?`,
    "[\x00-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]",
  ].join("|"),
  "g",
);

/** The colour names, indexed by a bit each for red, green and blue. */
const HUES = ["", "red", "green", "yellow", "blue", "magenta", "cyan", ""];

/**
 * Maps any colour to the nearest of the window's own, which are readable in light and dark mode.
 */
function colourClass(name: string, exact: string | null): string {
  const cube = Number(name.split("palette-")[1]) - 16;
  const inCube = cube < 216 ? [Math.floor(cube / 36), Math.floor(cube / 6) % 6, cube % 6] : null;
  const channels = name === "ansi-truecolor" ? exact?.split(",").map(Number) : inCube;
  if (!channels) return name.replace("bright-", "");
  const strong = Math.max(...channels) * 0.6;
  const hue = HUES[channels.reduce((bits, one, at) => bits | (Number(one > strong) << at), 0)];
  return hue ? `ansi-${hue}` : "";
}

export function terminalLines(output: string): Span[][] {
  const text = output
    .replace(OTHER_ESCAPES, "")
    .split("\n")
    // A carriage return lets a progress line write over itself.
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
  const lines: Span[][] = [[]];
  for (const chunk of Anser.ansiToJson(text, { use_classes: true })) {
    const { content, fg, fg_truecolor, decorations } = chunk;
    const styles = decorations.map((decoration) => `ansi-${decoration}`);
    const classes = [fg && colourClass(fg, fg_truecolor), ...styles].filter(Boolean).join(" ");
    content.split("\n").forEach((part, index) => {
      if (index > 0) lines.push([]);
      if (part) lines.at(-1)?.push({ text: part, classes });
    });
  }
  return lines.slice(0, lines.findLastIndex((line) => line.length > 0) + 1);
}

export const withoutEscapes = (output: string) =>
  terminalLines(output)
    .map((spans) => spans.map((span) => span.text).join(""))
    .join("\n");
