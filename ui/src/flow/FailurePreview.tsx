import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ArrowRight } from "lucide-react";
import { Fragment, useState } from "react";
import { Select } from "../components/Dropdown";
import { Loaded } from "../components/Loaded";
import { Chip } from "../components/State";
import { usePieceContext } from "../piece/context";
import { call, type FailureKind, type Preview, type SettingChange } from "../shell";
import { inState, taskName, tasksNumbered } from "../text/tasks";

export function FailurePreview({ changes }: { changes: SettingChange[] }) {
  const { piece, selected } = usePieceContext();
  const [task, setTask] = useState(
    (piece.tasks.find(({ id }) => id === selected) ?? piece.tasks[0])?.id ?? "",
  );
  const [kind, setKind] = useState<FailureKind>("crashed");
  const request = { piece: piece.id, task, kind, changes };
  const preview = useQuery({
    queryKey: ["preview", request],
    queryFn: () => call("PreviewFailure", request),
    placeholderData: keepPreviousData,
    gcTime: 0,
    enabled: piece.tasks.length > 0,
  });
  const kinds = preview.data?.kinds ?? [];
  const failed = inState(piece.tasks, "failed").map(({ position }) => position);
  if (piece.tasks.length === 0) {
    return (
      <section aria-label="If this task fails">
        <h3>If this task fails</h3>
        <p className="dim">Once the piece has tasks, you can see here what a failure would do.</p>
      </section>
    );
  }
  return (
    <section aria-label="If this task fails">
      <h3>If this task fails</h3>
      <div className="row">
        <Select aria-label="Task" value={task} onChange={(event) => setTask(event.target.value)}>
          {piece.tasks.map((one) => (
            <option key={one.id} value={one.id}>
              {taskName(one)}
            </option>
          ))}
        </Select>
        <span className="dim">with</span>
        <Select
          aria-label="Kind of failure"
          value={kinds.some(([value]) => value === kind) ? kind : (preview.data?.kind ?? kind)}
          onChange={(event) => setKind(event.target.value as FailureKind)}
        >
          {kinds.map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
      </div>
      <Loaded query={preview} what="the outcome">
        {(outcome) => <Outcome {...outcome} />}
      </Loaded>
      {piece.state === "halted" && failed.length > 0 && (
        <p className="wait" role="status">
          {`A policy applies to the next failure. ${tasksNumbered(failed)} ${failed.length === 1 ? "has" : "have"} failed already, so the piece stays halted until you retry or skip.`}
        </p>
      )}
    </section>
  );
}

function Outcome({ first, retries, holds_provider, ends, waiting, skipped, landed }: Preview) {
  const steps = retries.map((delay, index) => ({
    retry: index + 1,
    words: index === 0 ? `Retry after ${delay}` : delay,
  }));
  const sentences = [
    holds_provider && "No new agent would start until the cause is fixed.",
    waiting.length > 0 && `${tasksNumbered(waiting)} would wait for you.`,
    skipped.length > 0 && `${tasksNumbered(skipped)} would be skipped.`,
    landed.length > 0 && `${tasksNumbered(landed)} would still land.`,
  ].filter(Boolean);
  return (
    <div className="forecast" role="status">
      {first && <p className="dim">Before the policy is asked: {first}</p>}
      <div className="row buttons">
        {steps.map(({ retry, words }) => (
          <Fragment key={retry}>
            <Chip tone="go">{words}</Chip>
            <ArrowRight size={13} />
          </Fragment>
        ))}
        {ends === "review" ? (
          <Chip tone="wait">Reaches Review without it</Chip>
        ) : (
          <Chip tone="bad">Halts</Chip>
        )}
      </div>
      <p className="dim">{sentences.join(" ") || "No other task is affected."}</p>
    </div>
  );
}
