import { Banner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { usePieceContext } from "../piece/context";
import type { CheckpointView } from "../shell";
import { count } from "../text/format";

type Props = { checkpoint: CheckpointView; showSummary: (() => void) | null };

/**
 * The banner of an open checkpoint. Its action is on the action bar, and its summary is in the
 * inspector.
 */
export function CheckpointBanner({ checkpoint, showSummary }: Props) {
  const { trigger, title, reason, behind } = checkpoint;
  const { setForm } = usePieceContext().actions;
  return (
    <Banner
      tone={trigger === "circuit_breaker" ? "bad" : "wait"}
      title={title}
      label={behind.length > 0 && `${count(behind.length, "more checkpoint")} after this`}
      actions={
        <>
          {showSummary && <Button onClick={showSummary}>Summary</Button>}
          {trigger === "circuit_breaker" && (
            <Button onClick={() => setForm({ kind: "breaker" })}>Open the Report</Button>
          )}
          {trigger === "planning_complete" && (
            <>
              <Button onClick={() => setForm({ kind: "edit-plan" })}>Edit Plan</Button>
              <Button onClick={() => setForm({ kind: "replan" })}>Replan</Button>
            </>
          )}
        </>
      }
    >
      <TextWithCode text={reason} />
    </Banner>
  );
}
