// The syntax highlighter, loaded with the first code block or patch. It uses neither WebAssembly
// nor an inline style sheet, both of which the content security policy forbids.

import { createCssVariablesTheme, createHighlighterCoreSync, type GrammarState } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import { type BundledLanguage, bundledLanguages } from "shiki/langs";

const THEME = "reprise";
const LONGEST_LINE = 1000;

const highlighter = createHighlighterCoreSync({
  themes: [createCssVariablesTheme({ name: THEME, variablePrefix: "--code-" })],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

/** Null for a language that has no grammar. */
export async function tokenizerOf(language: string) {
  const lang = language.toLowerCase() as BundledLanguage;
  if (!Object.hasOwn(bundledLanguages, lang)) return null;
  await highlighter.loadLanguage(bundledLanguages[lang]);
  const options = { lang, theme: THEME, tokenizeMaxLineLength: LONGEST_LINE };
  return (code: string, grammarState?: GrammarState) =>
    highlighter.codeToTokens(code, { ...options, grammarState });
}
