// Loaded with the first patch. It needs neither WebAssembly nor an inline style sheet, which the
// content security policy forbids.

import { createCssVariablesTheme, createHighlighterCoreSync, type GrammarState } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import type { Patch, PatchLine } from "../shell";
import { languageOf } from "./languages";
import type { Token } from "./rows";

const LINES_AT_ONCE = 60;
const LONGEST_LINE = 500;

const theme = createCssVariablesTheme({ name: "reprise", variablePrefix: "--code-" });
const highlighter = createHighlighterCoreSync({
  themes: [theme],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

/** From the top, a few lines at a time, so that the window stays responsive. */
export async function* highlight(path: string, patch: Patch) {
  const language = languageOf(path);
  if (!language) return;
  await highlighter.loadLanguage(language.grammar);
  const options = { lang: language.name, theme: "reprise", tokenizeMaxLineLength: LONGEST_LINE };
  for (const hunk of patch.hunks) {
    // Each side is read as the program that it is.
    const states: Partial<Record<"old" | "new", GrammarState>> = {};
    for (let at = 0; at < hunk.lines.length; at += LINES_AT_ONCE) {
      const coloured = new Map<PatchLine, Token[]>();
      for (const side of ["old", "new"] as const) {
        const lines = hunk.lines.slice(at, at + LINES_AT_ONCE).filter((it) => it[side] !== null);
        if (lines.length === 0) continue;
        const code = lines.map((line) => line.text.replace(/\r$/, "")).join("\n");
        const read = highlighter.codeToTokens(code, { ...options, grammarState: states[side] });
        states[side] = read.grammarState;
        for (const [index, line] of lines.entries()) coloured.set(line, read.tokens[index] ?? []);
      }
      yield coloured;
      await new Promise((resume) => setTimeout(resume));
    }
  }
}
