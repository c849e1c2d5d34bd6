import { useEffect, useMemo, useReducer } from "react";
import type { Patch, PatchLine } from "../shell";
import type { Token } from "./rows";

/** The tokens of the lines that have been highlighted so far. The rest show as plain text. */
export function useColours(path: string, patch: Patch) {
  const colours = useMemo(() => new WeakMap<PatchLine, Token[]>(), []);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    let isShown = true;
    const colour = async () => {
      const { highlight } = await import("./highlight");
      for await (const coloured of highlight(path, patch)) {
        if (!isShown) return;
        for (const [line, tokens] of coloured) colours.set(line, tokens);
        redraw();
      }
    };
    colour().catch((error) => console.warn(`${path} stays plain`, error));
    return () => {
      isShown = false;
    };
  }, [path, patch, colours]);
  return colours;
}
