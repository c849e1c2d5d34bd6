import { useQuery } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { Button } from "../components/Button";
import { Empty, Loaded } from "../components/Loaded";
import { StateIcon } from "../components/State";
import { useNow } from "../components/useNow";
import { VirtualList } from "../components/VirtualList";
import { pieceKey } from "../engine/queries";
import { usePieceContext } from "../piece/context";
import { call, type Lane, type Stretch, type StretchKind } from "../shell";
import { duration, joinFacts } from "../text/format";
import { taskName } from "../text/tasks";
import { type Scale, scaleOf } from "./scale";
import "./timeline.css";

const REDRAW_EVERY_MS = 2000;
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const HOUR_MS = 3_600_000;

const KINDS: Record<StretchKind, string> = {
  work: "Work",
  gate: "Gate",
  review: "Review",
  wait: "Wait",
  needs_you: "Needs you",
};

const isGate = ({ task, stretches }: Lane) => task === null && stretches[0]?.kind === "gate";

const percent = (share: number) => `${share * 100}%`;

const periodOf = ({ from, to }: Stretch, now: number) => {
  const start = Date.parse(from);
  return { from: start, to: Math.max(start, to ? Date.parse(to) : now) };
};

export function TimelineTab() {
  const { id } = usePieceContext().piece;
  const timeline = useQuery({
    queryKey: [...pieceKey(id), "timeline"],
    queryFn: () => call("GetTimeline", { piece: id }),
  });
  return (
    <Loaded query={timeline} what="the timeline">
      {({ lanes }) =>
        lanes.length > 0 ? (
          <Chart lanes={lanes} />
        ) : (
          <Empty title="Nothing has run yet">
            <p>Once the piece is started, each attempt and each wait shows here.</p>
          </Empty>
        )
      }
    </Loaded>
  );
}

function Chart({ lanes }: { lanes: Lane[] }) {
  const { piece } = usePieceContext();
  const all = useMemo(() => lanes.flatMap((lane) => lane.stretches), [lanes]);
  const now = useNow(
    all.some((stretch) => stretch.to === null),
    REDRAW_EVERY_MS,
  );
  const scale = useMemo(() => {
    const periods = all.map((stretch) => ({ ...periodOf(stretch, now), kind: stretch.kind }));
    const from = periods.reduce((first, one) => Math.min(first, one.from), Infinity);
    const to = periods.reduce((last, one) => Math.max(last, one.to), from);
    const work = periods.filter(({ kind }) => kind !== "wait" && kind !== "needs_you");
    return scaleOf({ from, to }, work);
  }, [all, now]);
  const tasks = useMemo(() => new Map(piece.tasks.map((task) => [task.id, task])), [piece.tasks]);
  const [hoverText, setHoverText] = useState<string | null>(null);
  return (
    <div className="screen timeline">
      <Axis scale={scale} />
      <VirtualList
        label="Timeline"
        items={lanes}
        keyOf={(lane) => lane.task ?? ` ${isGate(lane)}`}
        rowHeight={31}
      >
        {(lane) => {
          const task = tasks.get(lane.task ?? "");
          const name = task
            ? taskName(task)
            : lane.task === null && !isGate(lane)
              ? "Piece"
              : lane.title;
          return (
            <div className="lane">
              <div className="row" title={name}>
                {task ? <StateIcon state={task.state} /> : <span className="state-icon" />}
                <span className={task ? "clip" : "clip dim"}>{name}</span>
              </div>
              <Track lane={lane} scale={scale} now={now} setHoverText={setHoverText} />
            </div>
          );
        }}
      </VirtualList>
      <div className="row legend">
        {hoverText ? (
          <small className="clip">{hoverText}</small>
        ) : (
          <>
            {Object.entries({ ...KINDS, failed: "Failed" }).map(([kind, label]) => (
              <small key={kind} className="row whole dim">
                <span className={`stretch stretch-${kind}`} />
                {label}
              </small>
            ))}
            <small className="dim end clip">A bar opens its transcript.</small>
          </>
        )}
      </div>
    </div>
  );
}

function Axis({ scale }: { scale: Scale }) {
  const length = scale.time(1) - scale.time(0);
  const clock = new Intl.DateTimeFormat("en", {
    weekday: length > 20 * HOUR_MS ? "short" : undefined,
    hour: "2-digit",
    minute: "2-digit",
    second: length < HOUR_MS / 4 ? "2-digit" : undefined,
    hourCycle: "h23",
  });
  return (
    <div className="lane axis">
      <small className="dim clip">
        {joinFacts(`${duration(length)} in all`, scale.folds.length > 0 && "lulls shortened")}
      </small>
      <div className="track">
        {TICKS.map((share) => (
          <small
            key={share}
            className="dim figures"
            style={{ left: percent(share), translate: percent(-share) }}
          >
            {clock.format(scale.time(share))}
          </small>
        ))}
      </div>
    </div>
  );
}

type TrackProps = {
  lane: Lane;
  scale: Scale;
  now: number;
  setHoverText: (words: string | null) => void;
};

function Track({ lane: { task, stretches }, scale, now, setHoverText }: TrackProps) {
  const { openAgent } = usePieceContext();
  return (
    <div className="track">
      {scale.folds.map(({ from, left, width }) => (
        <span
          key={from}
          className="idle-gap"
          style={{ left: percent(left), width: percent(width) }}
        />
      ))}
      {stretches.map((stretch, index) => {
        const { kind, attempt, failed, text } = stretch;
        const { from, to } = periodOf(stretch, now);
        const words = joinFacts(
          attempt !== null && `Attempt ${attempt}`,
          KINDS[kind],
          duration(to - from),
          text,
        );
        const left = scale.share(from);
        return (
          <Button
            key={index}
            variant="link"
            className={`stretch stretch-${kind} ${failed ? "stretch-failed" : ""}`}
            style={{ left: percent(left), width: percent(scale.share(to) - left) }}
            aria-label={words}
            title={words}
            onPointerEnter={() => setHoverText(words)}
            onPointerLeave={() => setHoverText(null)}
            onFocus={() => setHoverText(words)}
            onBlur={() => setHoverText(null)}
            onClick={() => task !== null && attempt !== null && openAgent({ task, attempt })}
          />
        );
      })}
    </div>
  );
}
