// Finds the Markdown in a card's text. That text may also be a program's output, so only forms that
// output hardly ever has are taken.

export type Span = { at: number; style: "plain" | "code" | "bold"; text: string };

const FORMS = [
  /^```\w*\n(?<block>[\s\S]*?)\n```$/,
  /`(?<code>[^`\n]+)`/,
  /^#{2,6} (?<heading>.+)$/,
  /\B\*\*(?<bold>[\p{L}\p{N}`](?:[^*\n]*[^*\s])?)\*\*(?![\w/])/u,
  /\[(?<label>[^[\]\n]+)\]\((?<address>https?:[^\s)]+)\)/,
];
const ANY_FORM = new RegExp(FORMS.map((form) => form.source).join("|"), "gmu");

export function spansOf(text: string): Span[] {
  const spans: Span[] = [];
  let done = 0;
  for (const { 0: whole, index: at, groups = {} } of text.matchAll(ANY_FORM)) {
    const [code, bold] = [groups.block ?? groups.code, groups.heading ?? groups.bold];
    spans.push({ at: done, style: "plain", text: text.slice(done, at) });
    if (code !== undefined) spans.push({ at, style: "code", text: code });
    else if (bold !== undefined) spans.push({ at, style: "bold", text: bold });
    else spans.push({ at, style: "plain", text: `${groups.label} (${groups.address})` });
    done = at + whole.length;
  }
  return [...spans, { at: done, style: "plain", text: text.slice(done) }];
}
