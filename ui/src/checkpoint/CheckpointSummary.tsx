import { Fact } from "../components/Fact";
import { usePieceContext } from "../piece/context";
import type { CheckpointView, TaskLine } from "../shell";
import { dollars, weekdayAndTime } from "../text/format";
import { TaskLines } from "./TaskLines";

/** The checkpoint's summary, with the most urgent part first. */
export function CheckpointSummary({ checkpoint }: { checkpoint: CheckpointView }) {
  const { blocked, anomalies, decisions, landed, landed_count, cost_usd } = checkpoint.summary;
  return (
    <section aria-label="Checkpoint summary">
      <Part heading="Needs you" lines={blocked} />
      {checkpoint.breaker.map(({ pattern, key, label, evidence }) => (
        <Part
          key={`${pattern}/${key}`}
          heading={label}
          lines={evidence.filter((one) => !one.acknowledged)}
        />
      ))}
      <Part heading="Anomalies" lines={anomalies} />
      <Part heading="Decisions" lines={decisions} />
      <Part heading="Landed" lines={landed.toReversed()} total={landed_count} />
      <h3>So far</h3>
      <dl className="facts">
        {landed_count === 0 && <Fact name="Landed">Nothing yet</Fact>}
        <Fact name="Cost, as an estimate">{dollars(cost_usd) ?? "$0.00"}</Fact>
        <Fact name="Waiting since">{weekdayAndTime(checkpoint.at)}</Fact>
      </dl>
    </section>
  );
}

type PartProps = { heading: string; lines: TaskLine[]; total?: number };

function Part({ heading, lines, total = lines.length }: PartProps) {
  const { openAgent, select } = usePieceContext();
  if (total === 0) return null;
  return (
    <>
      <h3>{`${heading} (${total})`}</h3>
      <TaskLines
        lines={lines}
        open={({ task, attempt }) => (attempt ? openAgent({ task, attempt }) : select(task))}
      />
      {total > lines.length && <small className="dim">and {total - lines.length} more</small>}
    </>
  );
}
