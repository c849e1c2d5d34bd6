import { expect, test } from "vitest";
import { terminalLines, withoutEscapes } from "./terminal";

test("a colour carries over a line break, until it is reset", () => {
  expect(terminalLines("\x1b[1;91mone\ntwo\x1b[0m ok\n")).toEqual([
    [{ text: "one", classes: "ansi-red ansi-bold" }],
    [
      { text: "two", classes: "ansi-red ansi-bold" },
      { text: " ok", classes: "" },
    ],
  ]);
});

test("a colour of the large palettes shows as the nearest of the window's", () => {
  const [spans] = terminalLines("\x1b[38;5;196ma\x1b[38;2;20;200;90mb\x1b[38;2;9;9;9mc");
  expect(spans?.map((span) => span.classes)).toEqual(["ansi-red", "ansi-green", ""]);
});

test.each([
  ["cursor moves", "\x1b[2K\x1b[1Aa\x1b[?25l", ["a"]],
  ["a title", "\x1b]0;title\x07a", ["a"]],
  ["a hyperlink", "\x1b]8;;https://example.com\x1b\\a\x1b]8;;\x1b\\", ["a"]],
  ["a character set", "\x1b(Ba\x1b[m", ["a"]],
  ["a bell and a torn escape", "a\x07\x1b[3", ["a"]],
  ["progress that overwrites itself", "10%\r100%\r\nb\r\n", ["100%", "b"]],
  ["blank lines and markup", "a\n\n<b>&\n\n", ["a", "", "<b>&"]],
])("%s leave only their text", (_, output, lines) => {
  expect(withoutEscapes(output).split("\n")).toEqual(lines);
});
