// What the dialogs for a merge and for a pull request have in common.

import { useId } from "react";
import { Banner } from "../components/Banner";
import type { ReviewView } from "../shell";
import { count, dotted } from "../text/format";
import { presentVerdict } from "../text/sprints";

export function Caveats({ review }: { review: ReviewView }) {
  const caveats = dotted(
    review.being_judged && "The verdict is not in yet, and this stops it",
    presentVerdict(review)?.outcome === "not_ready" && "The verdict is Not ready",
    review.holes.length > 0 && `It has ${count(review.holes.length, "hole")}`,
    review.gate?.outcome === "passed" &&
      !review.gate.covers_tip &&
      "The branch has changed since the gate passed",
  );
  return caveats && <Banner tone="wait" title={caveats} />;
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
