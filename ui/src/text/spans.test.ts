import { expect, test } from "vitest";
import { spansOf } from "./spans";

const shown = (text: string) =>
  spansOf(text)
    .map(({ style, text }) => (style === "plain" ? text : `<${style}:${text}>`))
    .join("");

test("an agent's Markdown is rendered", () => {
  expect(
    shown("## Done\n**Note:** see `a` and [this](https://example.org).\n```sh\nmake\n```"),
  ).toBe("<bold:Done>\n<bold:Note:> see <code:a> and this (https://example.org).\n<code:make>");
});

test("a program's output stays as it is", () => {
  for (const text of [
    "src/**/a/**",
    "2**8 + 2**4",
    "# fail 1",
    "f(**a, **b)",
    "*** Error 1 ***",
    "a[0](b)",
  ]) {
    expect(shown(text)).toBe(text);
  }
});
