import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { TextWithCode } from "../components/Banner";
import { Empty, Loaded } from "../components/Loaded";
import { LevelIcon } from "../components/State";
import { VirtualList } from "../components/VirtualList";
import { eventsQuery } from "../engine/queries";
import type { EventView } from "../shell";
import { taskName } from "../text/tasks";
import { usePieceContext } from "./context";

const TIME = new Intl.DateTimeFormat("en", {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hourCycle: "h23",
});

export function EventsTab() {
  const { piece } = usePieceContext();
  const names = new Map(piece.tasks.map((task) => [task.id, taskName(task)]));
  const row = ({ at, level, task, text }: EventView): ReactNode => {
    const subject = task === null ? "Piece" : (names.get(task) ?? task);
    return (
      <div className="event">
        <time className="dim figures" dateTime={at}>
          {TIME.format(Date.parse(at))}
        </time>
        <LevelIcon level={level} />
        <span className={task === null ? "clip dim" : "clip"} title={subject}>
          {subject}
        </span>
        <span className="prose">
          <TextWithCode text={text} />
        </span>
      </div>
    );
  };
  return (
    <Loaded query={useQuery(eventsQuery(piece))} what="the events">
      {(events) =>
        events.length === 0 ? (
          <Empty title="Nothing has happened yet">
            <p>Start the piece, and each step will be recorded here.</p>
          </Empty>
        ) : (
          <VirtualList
            label="Events, newest first"
            items={events.toReversed()}
            keyOf={(event) => event.seq}
            rowHeight={34}
          >
            {row}
          </VirtualList>
        )
      }
    </Loaded>
  );
}
