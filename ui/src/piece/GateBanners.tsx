// What the gate has found wrong with the piece's branch.

import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Banner, Paragraph, RefusalBanner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { useRetainedState } from "../components/useRetainedState";
import { call, type FinalCheck, type RedTipView } from "../shell";
import { count } from "../text/format";
import { usePieceContext } from "./context";

export function RedTipBanner() {
  const { piece } = usePieceContext();
  const failure = piece.base_check?.state === "failed" && piece.base_check.reason;
  const [dismissed, dismiss] = useRetainedState(`base-failure/${piece.id}`, () => "");
  if (piece.red_tip) return <HeldUp {...piece.red_tip} />;
  // Once work has landed, the base's result no longer says anything about the branch.
  if (!failure || piece.succeeded || piece.final_check || failure === dismissed) return null;
  return (
    <Banner
      tone="wait"
      title="The base fails before any task has touched it"
      actions={<Button onClick={() => dismiss(failure)}>Dismiss</Button>}
    >
      <p>Nothing is held up. Unless a task is there to fix this, check the setup and the gate.</p>
      <Paragraph text={failure} />
    </Banner>
  );
}

function HeldUp({ name, reason, holds_up, may_sync }: RedTipView) {
  const { piece } = usePieceContext();
  const sync = useMutation({
    mutationFn: () => call("SyncPiece", { piece: piece.id, from: null }),
  });
  return (
    <>
      <Banner
        tone={piece.at_rest ? "bad" : "wait"}
        title={<TextWithCode text={`${name} fails the gate`} />}
        label={`holds up ${count(holds_up, "task")}`}
        actions={
          may_sync && (
            <Button disabled={sync.isPending} onClick={() => sync.mutate()}>
              Update from Base
            </Button>
          )
        }
      >
        <p>
          {sync.data?.task === null
            ? `The piece has all of ${sync.data.base} already. Commit the fix there first.`
            : "They spend nothing, and go on by themselves once the gate passes there."}
        </p>
        <Paragraph text={reason} />
      </Banner>
      <RefusalBanner error={sync.error} />
    </>
  );
}

type Props = { check: FinalCheck | null; actions?: ReactNode };

/** Shows the check of a fresh clone, unless it has passed. */
export function FinalCheckBanner({ check, actions }: Props) {
  switch (check?.state) {
    case "failed":
      return (
        <Banner tone="bad" title="A fresh clone fails the gate" actions={actions}>
          <Paragraph text={check.reason} />
        </Banner>
      );
    case "stopped":
      return (
        <Banner tone="wait" title="The check of a fresh clone was stopped" actions={actions}>
          The result has not passed. Check Again runs it.
        </Banner>
      );
    case "due":
      return (
        <Banner tone="go" title="Checking a fresh clone" actions={actions}>
          The result has passed once a new checkout passes the setup and the gate.
        </Banner>
      );
    default:
      return null;
  }
}
