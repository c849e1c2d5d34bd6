// What the dialogs for a merge and for a pull request have in common.

import { useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { Banner } from "../components/Banner";
import { reviewQuery } from "../diff/queries";
import { usePieceContext } from "../piece/context";
import { call, type MergeView, type ReviewView } from "../shell";
import { count, joinFacts } from "../text/format";
import { currentVerdict } from "../text/sprints";
import { ExtrasBanner } from "./Extras";

export function Caveats({ review }: { review: ReviewView }) {
  const caveats = joinFacts(
    review.being_judged && "The verdict is not in yet, and this stops it",
    currentVerdict(review)?.outcome === "not_ready" && "The verdict is Not ready",
    review.holes.length > 0 && `It has ${count(review.holes.length, "hole")}`,
    review.final_check?.state === "failed" && "A fresh clone fails the gate",
  );
  return caveats && <Banner tone="wait" title={caveats} />;
}

/**
 * Fetches the review against the dialog's target, which may differ from the one that the tab shows.
 */
export function useReviewInto(review: ReviewView, into: string, remote: string | null = null) {
  const { piece } = usePieceContext();
  return useQuery({
    ...reviewQuery(piece.id, { of: "piece" }, review.tip, { into, remote }),
    enabled: into !== "",
    retry: false,
  });
}

/**
 * Asks the user to agree to the extras. An agreement is valid only for the extras that it was given
 * for.
 */
export function useExtrasAgreement(
  merge: MergeView | null | undefined,
  carriesExtras: boolean,
  ask: string,
) {
  const [agreedTo, agree] = useState<string | null>(null);
  const subject = JSON.stringify([merge?.into, merge?.extras]);
  const isAgreed = agreedTo === subject;
  const extrasPrompt = merge?.extras && (
    <>
      <ExtrasBanner extras={merge.extras} into={merge.into} />
      {carriesExtras && (
        <label className="row">
          <input
            type="checkbox"
            checked={isAgreed}
            onChange={() => agree(isAgreed ? null : subject)}
          />
          <span>{ask}</span>
        </label>
      )}
    </>
  );
  return {
    extrasPrompt,
    isAgreed,
    needsAgreement: Boolean(merge?.extras) && carriesExtras && !isAgreed,
  };
}

/**
 * `gate` is the gate that must run first, if any. Closing the dialog stops it, so that nothing is
 * merged or pushed.
 */
export function usePendingGate(gate: string | null | undefined, onClose: () => void) {
  const { piece } = usePieceContext();
  const [skips, setSkips] = useState(false);
  const isRunning = piece.gating?.of === "request";
  const cancel = () => {
    if (isRunning) void call("ActOnPiece", { piece: piece.id, action: "stop" });
    onClose();
  };
  const choice = gate && (
    <Banner tone="go" title={isRunning ? "Running the gate…" : "The gate runs first"}>
      <p>
        These files have not passed it. If they fail, nothing changes. <code>{gate}</code>
      </p>
      <label className="row">
        <input
          type="checkbox"
          checked={skips}
          disabled={isRunning}
          onChange={() => setSkips(!skips)}
        />
        <span>Skip the gate, and record that</span>
      </label>
    </Banner>
  );
  return { choice, cancel, no_gate: Boolean(gate) && skips };
}

export function Additions({ review: { files, merge } }: { review: ReviewView }) {
  if (!merge) return null;
  const [first, ...others] = merge.conflicts;
  const changes = `changes ${count(files.length, "file")} in ${merge.into}`;
  return (
    <small className="dim">
      {merge.is_merged
        ? `${merge.into} has all of it already.`
        : merge.since_squash
          ? `What is new since the squash ${changes}.`
          : `It ${changes}.`}
      {first &&
        ` It conflicts in ${first}${others.length > 0 ? ` and ${others.length} more` : ""}.`}
    </small>
  );
}

type Props = { review: ReviewView; value: string; onChange: (branch: string) => void };

export function BranchField({ review, value, onChange }: Props) {
  const list = useId();
  return (
    <label className="field">
      <span>Target branch</span>
      <input
        className="mono"
        list={list}
        value={value}
        spellCheck={false}
        placeholder="The piece's base is no branch, so name one"
        onChange={(event) => onChange(event.target.value)}
      />
      <datalist id={list}>
        {review.branches.map((branch) => (
          <option key={branch} value={branch} />
        ))}
      </datalist>
    </label>
  );
}
