import { Banner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Countdown } from "../components/Clock";
import type { HoldView, QueuedView } from "../shell";
import { weekdayAndTime } from "../text/format";
import { usePieceContext } from "./context";

/** A provider's hold. One with an end time is only a wait, and needs nothing from the user. */
export function HoldBanner({
  hold: { title, reason, fix, until, probing, stand_in },
}: {
  hold: HoldView;
}) {
  const { actions } = usePieceContext();
  return (
    <Banner
      tone={until ? "wait" : "bad"}
      title={title}
      label={until && !probing && <TimeLeft words="resumes in" until={until} />}
      actions={
        <>
          <ContinueWith />
          <Button disabled={probing || actions.busy} onClick={() => actions.onPiece("check-again")}>
            {probing ? "Checking…" : "Check Again"}
          </Button>
        </>
      }
    >
      <p>
        <TextWithCode text={reason} />
      </p>
      <p className={until ? "" : "plain"}>
        <TextWithCode text={fix} />
      </p>
      {stand_in && <p className="plain">{stand_in} takes its tasks meanwhile.</p>}
    </Banner>
  );
}

export function ContinueWith({ variant }: { variant?: "link" }) {
  const { actions } = usePieceContext();
  return (
    <Button variant={variant} onClick={() => actions.setForm({ kind: "continue-with" })}>
      Continue with…
    </Button>
  );
}

export function QueuedBanner({ queued: { at, reason, is_stuck } }: { queued: QueuedView }) {
  const { actions } = usePieceContext();
  return (
    <Banner
      tone={is_stuck ? "wait" : "go"}
      title={at ? `Queued until ${weekdayAndTime(at)}` : "Queued"}
      label={at && <TimeLeft words="in" until={at} />}
      actions={<Button onClick={() => actions.setForm({ kind: "start-later" })}>Change…</Button>}
    >
      {reason && <TextWithCode text={reason} />}
    </Banner>
  );
}

function TimeLeft({ words, until }: { words: string; until: string }) {
  return (
    <span title={weekdayAndTime(until)}>
      {words} <Countdown until={until} />
    </span>
  );
}
