import { Check, CircleAlert, Info, Triangle } from "lucide-react";
import type { ReactNode } from "react";
import { asRefusal } from "../shell";
import { spansOf } from "../text/spans";
import { SandboxOff } from "./SandboxOff";
import type { Tone } from "./State";

const ICONS: Record<Tone, ReactNode> = {
  bad: <Triangle size={11} fill="currentColor" />,
  wait: <CircleAlert size={14} />,
  ok: <Check size={14} strokeWidth={2.5} />,
  go: <Info size={14} />,
  dim: <Info size={14} />,
};

type Props = {
  tone: Tone;
  title: ReactNode;
  /** Follows the title, in the tone's colour. */
  label?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
};

export function Banner({ tone, title, label, actions, children }: Props) {
  return (
    <div className={`banner banner-${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <span className={`state-icon ${tone}`}>{ICONS[tone]}</span>
      <div className="banner-text">
        <b>{title}</b> {label && <span className={tone}>{label}</span>}
        {children && <div className="dim">{children}</div>}
      </div>
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

/** Renders the engine's backticks and an agent's plainest Markdown. All else stays as it is. */
export function TextWithCode({ text }: { text: string }) {
  return spansOf(text).map(({ at, style, text }) => {
    if (style === "code") return <code key={at}>{text}</code>;
    return style === "bold" ? (
      <b key={at}>
        <TextWithCode text={text} />
      </b>
    ) : (
      text
    );
  });
}

export function Paragraph({ text, className = "prose" }: { text: string; className?: string }) {
  return (
    <p className={className}>
      <TextWithCode text={text} />
    </p>
  );
}

export function RefusalBanner({ error, actions }: { error: unknown; actions?: ReactNode }) {
  if (!error) return null;
  const { code, message, hint } = asRefusal(error);
  const [title = "", ...details] = message.split("\n");
  return (
    <Banner
      tone="bad"
      title={<TextWithCode text={title} />}
      actions={
        code === "no_sandbox" ? (
          <>
            <SandboxOff />
            {actions}
          </>
        ) : (
          actions
        )
      }
    >
      {(hint || details.length > 0) && (
        <p className="prose">
          <TextWithCode text={[hint ?? [], details].flat().join("\n")} />
        </p>
      )}
    </Banner>
  );
}
