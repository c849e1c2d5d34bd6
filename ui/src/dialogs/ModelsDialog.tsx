import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Banner } from "../components/Banner";
import { Fact } from "../components/Fact";
import { FormDialog } from "../components/FormDialog";
import { Loaded } from "../components/Loaded";
import { Chip } from "../components/State";
import { adviceQuery } from "../engine/queries";
import { call, type ModelAdvice } from "../shell";
import { capitalized, count, formatList } from "../text/format";
import type { PieceDialogProps } from "./props";

const fitting = (advice: ModelAdvice[]) => new Set(advice.flatMap((one) => one.applies_to)).size;

export function ModelsDialog({ piece: { project }, onClose }: PieceDialogProps) {
  const advice = useQuery(adviceQuery(project));
  const [applied, setApplied] = useState(0);
  const pending = fitting(advice.data ?? []);
  const run = async () => {
    setApplied(fitting(await call("GetModelAdvice", { project, apply: true })));
    await advice.refetch();
  };
  return (
    <FormDialog
      title="Model Advice"
      text="It comes from the times that you retried a task of this project with another model. A model is recommended once such changes have landed at least twice, and more often than the old model did at its first attempt."
      submit={pending > 0 && { label: `Apply to ${count(pending, "Task")}`, run }}
      onClose={onClose}
    >
      <Loaded query={advice} what="the advice">
        {(all) =>
          all.length === 0 ? (
            <p className="quoted">No model has been changed in this project yet.</p>
          ) : (
            <div className="boxed advice">
              {all.map((one) => (
                <Advice key={[one.area, one.brief_size, one.from, one.to].join()} advice={one} />
              ))}
            </div>
          )
        }
      </Loaded>
      {applied > 0 && <Banner tone="ok" title={`Applied to ${count(applied, "pending task")}`} />}
    </FormDialog>
  );
}

function Advice({ advice }: { advice: ModelAdvice }) {
  const { area, brief_size, from, to, changed, landed, clean_landings, applies_to } = advice;
  return (
    <div>
      <div className="row">
        <b className="grow">
          {`${capitalized(brief_size)} briefs${area ? ` in ${area}` : ""}: ${to}`}
        </b>
        <Chip tone={advice.recommended ? "ok" : "dim"}>
          {advice.recommended ? "Recommended" : "Too little evidence"}
        </Chip>
      </div>
      <dl className="facts">
        <div>
          <dt>Changed from {from ?? "the CLI's choice"}</dt>
          <dd>{formatList(changed)}</dd>
        </div>
        <Fact name="Landed after the change">{`${landed.length} of ${changed.length}`}</Fact>
        <Fact name="Landed first time on the old model">{clean_landings}</Fact>
        {applies_to.length > 0 && <Fact name="Would apply to">{formatList(applies_to)}</Fact>}
      </dl>
    </div>
  );
}
