import { useEffect, useState } from "react";
import type { ThemedToken } from "shiki/core";

/** Longer blocks stay plain. Highlighting blocks the window, and they are seldom read. */
const LONGEST = 20_000;

/** A code block. It shows as plain text at once, and in colour when its grammar has loaded. */
export function MarkdownCode({ language, code }: { language: string; code: string }) {
  const [coloured, setColoured] = useState<{ code: string; lines: ThemedToken[][] } | null>(null);
  useEffect(() => {
    if (!language || code.length > LONGEST) return;
    let isShown = true;
    import("./highlighter")
      .then(({ tokenizerOf }) => tokenizerOf(language))
      .then((read) => isShown && read && setColoured({ code, lines: read(code).tokens }))
      // If highlighting fails, the code stays plain.
      .catch(() => {});
    return () => {
      isShown = false;
    };
  }, [language, code]);
  // React sets a style through the DOM, which the CSP allows.
  const line = (tokens: ThemedToken[], index: number) => [
    index > 0 && "\n",
    tokens.map(({ offset, color, content }) => (
      <span key={offset} style={{ color }}>
        {content}
      </span>
    )),
  ];
  return (
    <pre>
      <code>{coloured?.code === code ? coloured.lines.map(line) : code}</code>
    </pre>
  );
}
