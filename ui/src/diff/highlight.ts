import type { GrammarState } from "shiki/core";
import { tokenizerOf } from "../components/highlighter";
import type { Patch, PatchLine } from "../shell";
import { languageOf } from "./languages";
import type { Token } from "./rows";

const LINES_AT_ONCE = 60;

/**
 * Highlights the patch from the top, a few lines at a time, so that the window stays responsive.
 */
export async function* highlight(path: string, patch: Patch) {
  const tokenize = await tokenizerOf(languageOf(path));
  if (!tokenize) return;
  for (const hunk of patch.hunks) {
    // The old and the new side are each tokenized as a program of their own.
    const states: Partial<Record<"old" | "new", GrammarState>> = {};
    for (let at = 0; at < hunk.lines.length; at += LINES_AT_ONCE) {
      const coloured = new Map<PatchLine, Token[]>();
      for (const side of ["old", "new"] as const) {
        const lines = hunk.lines.slice(at, at + LINES_AT_ONCE).filter((it) => it[side] !== null);
        if (lines.length === 0) continue;
        const code = lines.map((line) => line.text.replace(/\r$/, "")).join("\n");
        const read = tokenize(code, states[side]);
        states[side] = read.grammarState;
        for (const [index, line] of lines.entries()) coloured.set(line, read.tokens[index] ?? []);
      }
      yield coloured;
      await new Promise((resume) => setTimeout(resume));
    }
  }
}
