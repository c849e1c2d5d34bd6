// Loaded with the first block of code. The CSP forbids WebAssembly, so the engine is JavaScript's.

import { createCssVariablesTheme, createHighlighterCore } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import { type BundledLanguage, bundledLanguages } from "shiki/langs";

const THEME = "window";

const highlighter = createHighlighterCore({
  themes: [createCssVariablesTheme({ name: THEME, variablePrefix: "--code-" })],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

/** Null for a language that has no grammar. */
export async function highlight(code: string, language: string) {
  const lang = language.toLowerCase() as BundledLanguage;
  if (!Object.hasOwn(bundledLanguages, lang)) return null;
  const loaded = await highlighter;
  await loaded.loadLanguage(bundledLanguages[lang]);
  return loaded.codeToTokensBase(code, { lang, theme: THEME, tokenizeMaxLineLength: 1000 });
}
