import { useMutation } from "@tanstack/react-query";
import { memo, type ReactElement, type ReactNode } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import { withoutEscapes } from "../agent/terminal";
import { asRefusal, platform } from "../shell";
import { MarkdownCode } from "./MarkdownCode";
import "./markdown.css";

function Link({ href = "", children }: { href?: string; children?: ReactNode }) {
  const open = useMutation({ mutationFn: () => platform.openLink(href) });
  if (!/^https?:\/\//i.test(href)) return <span title={href}>{children}</span>;
  return (
    <>
      <a
        href={href}
        title={href}
        onClick={(event) => {
          event.preventDefault();
          open.mutate();
        }}
      >
        {children}
      </a>
      {open.isError && <span className="bad"> ({asRefusal(open.error).message})</span>}
    </>
  );
}

type CodeProps = { className?: string; children?: string };

const COMPONENTS: Components = {
  a: Link,
  pre: ({ children }) => {
    const { className = "", children: code = "" } = (children as ReactElement<CodeProps>).props;
    return <MarkdownCode language={className.replace("language-", "")} code={code.trimEnd()} />;
  },
  input: ({ checked }) => (
    <span className={checked ? "ok" : "dim"} role="img" aria-label={checked ? "Done" : "To do"}>
      {checked ? "✓" : "○"}
    </span>
  ),
  img: ({ src, alt }) => <Link href={src}>[image{alt && `: ${alt}`}]</Link>,
};

/** Renders an agent's Markdown safely: HTML shows as text, and no image is fetched. */
export const Markdown = memo(({ text }: { text: string }) => (
  <div className="markdown">
    <ReactMarkdown remarkPlugins={[remarkGfm]} components={COMPONENTS}>
      {text.includes("\x1b") ? withoutEscapes(text) : text}
    </ReactMarkdown>
  </div>
));
