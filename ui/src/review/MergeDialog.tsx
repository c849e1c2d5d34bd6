import { useState } from "react";
import { FormDialog } from "../components/FormDialog";
import { usePieceContext } from "../piece/context";
import { call, type MergeMethod, type ReviewView } from "../shell";
import {
  Additions,
  BranchField,
  Caveats,
  useExtrasAgreement,
  usePendingGate,
  useReviewInto,
} from "./SendingParts";

const METHODS: Record<MergeMethod, { label: string; help: string; button: string }> = {
  merge: { label: "Merge commit", help: "Keeps each task's commits.", button: "Merge" },
  squash: { label: "Squash", help: "Makes one commit of all the work.", button: "Squash" },
  fast_forward: {
    label: "Fast-forward",
    help: "Adds no commit. The target must not have moved.",
    button: "Fast-forward",
  },
};

export function MergeDialog({ review, onClose }: { review: ReviewView; onClose: () => void }) {
  const { piece } = usePieceContext();
  const [seen] = useState(review.tip);
  const [chosen, setMethod] = useState<MergeMethod | null>(null);
  const shown = review.branches.find((name) => name === review.merge?.into);
  const [into, setInto] = useState(shown ?? review.target ?? "");
  const [message, setMessage] = useState("");
  const query = useReviewInto(review, into.trim());
  const merge = query.data?.merge;
  const method = chosen ?? merge?.method ?? review.merge?.method ?? "merge";
  const carriesExtras = method !== "squash" || Boolean(merge?.extras?.files.length);
  const { extrasPrompt, isAgreed, needsAgreement } = useExtrasAgreement(
    merge,
    carriesExtras,
    "Merge that too",
  );
  const { choice, cancel, no_gate } = usePendingGate(merge?.gate, onClose);
  const request = { piece: piece.id, method, into: into.trim(), message, seen, no_gate };
  const run = () => call("MergePiece", { ...request, with_extras: isAgreed }).then(onClose);
  return (
    <FormDialog
      title={`Merge ${piece.name}`}
      text="If it would conflict or overwrite uncommitted work, nothing changes. Nothing is pushed."
      submit={{ label: METHODS[method].button, disabled: query.isPending || needsAgreement, run }}
      onClose={cancel}
    >
      <Caveats review={review} />
      <BranchField review={review} value={into} onChange={setInto} />
      {query.data && <Additions review={query.data} />}
      {extrasPrompt}
      {choice}
      <div className="methods" role="radiogroup" aria-label="How to merge">
        {Object.entries(METHODS).map(([value, { label, help }]) => (
          <label key={value} className="row">
            <input
              type="radio"
              name="method"
              checked={method === value}
              onChange={() => setMethod(value as MergeMethod)}
            />
            <span>{label}</span>
            <small className="dim">{help}</small>
          </label>
        ))}
      </div>
      {method !== "fast_forward" && (
        <label className="field">
          <span>Commit message</span>
          <textarea
            rows={2}
            value={message}
            placeholder="Drafted from the goal and the tasks, if you leave it empty"
            onChange={(event) => setMessage(event.target.value)}
          />
        </label>
      )}
    </FormDialog>
  );
}
