import { Tabs } from "@base-ui/react/tabs";
import { useQuery } from "@tanstack/react-query";
import { lazy, useState } from "react";
import type { AgentPlace, Go } from "../app/place";
import { Button } from "../components/Button";
import { Empty, Loaded } from "../components/Loaded";
import { pieceQuery } from "../engine/queries";
import { Graph } from "../graph/Graph";
import { asRefusal, type PieceId, type PieceView } from "../shell";
import { isSettled, taskWithId } from "../text/tasks";
import { ActionBar } from "./ActionBar";
import { EventsTab } from "./EventsTab";
import { Inspector } from "./Inspector";
import { PieceBanners } from "./PieceBanners";
import { PieceHeader } from "./PieceHeader";
import { PieceScope } from "./PieceScope";
import { ReviewTab } from "./ReviewTab";
import { TasksTab } from "./TasksTab";

const AgentView = lazy(() => import("../agent/AgentView"));

/** Past this, a drawing is slow to lay out and tells less than the list does. */
const MOST_DRAWN = 300;
const MOST_DRAWN_UNASKED = 100;
const TABS = ["Graph", "Tasks", "Events", "Review"] as const;
type Tab = (typeof TABS)[number];

type Navigation = { agent: AgentPlace | undefined; tab?: string; task?: string; go: Go };

export function PieceScreen({ id, ...navigation }: Navigation & { id: PieceId }) {
  const query = useQuery(pieceQuery(id));
  if (query.isError && asRefusal(query.error).code === "unknown_piece") {
    return (
      <Empty title="This piece has been deleted">
        <p>Its branches and snapshots are still in the repository.</p>
      </Empty>
    );
  }
  return (
    <Loaded query={query} what="the piece">
      {(piece) => <Piece piece={piece} {...navigation} />}
    </Loaded>
  );
}

function firstTab(piece: PieceView): Tab {
  if (isSettled(piece)) return "Review";
  return piece.tasks.length > MOST_DRAWN_UNASKED ? "Tasks" : "Graph";
}

function Piece({ piece, agent, go }: Navigation & { piece: PieceView }) {
  const [tab, setTab] = useState(() => firstTab(piece));
  const [selected, select] = useState<string | null>(null);
  const agentTask = taskWithId(piece, agent?.task);
  return (
    <PieceScope piece={piece} go={go} selection={{ selected, select }}>
      {agentTask ? (
        <AgentView task={agentTask} number={agent?.attempt} />
      ) : (
        <Tabs.Root className="screen" value={tab} onValueChange={setTab}>
          <PieceHeader piece={piece} />
          <Tabs.List className="row tabs" activateOnFocus>
            {TABS.map((name) => (
              <Tabs.Tab key={name} value={name}>
                {name}
              </Tabs.Tab>
            ))}
          </Tabs.List>
          <PieceBanners openReview={tab === "Review" ? null : () => setTab("Review")} />
          <Tabs.Panel key={tab} value={tab} className="split" tabIndex={-1}>
            <TabBody tab={tab} setTab={setTab} drawable={piece.tasks.length <= MOST_DRAWN} />
            {(tab === "Graph" || tab === "Tasks") && <Inspector />}
          </Tabs.Panel>
          <ActionBar />
        </Tabs.Root>
      )}
    </PieceScope>
  );
}

type BodyProps = { tab: Tab; setTab: (tab: Tab) => void; drawable: boolean };

function TabBody({ tab, setTab, drawable }: BodyProps) {
  if (tab === "Tasks") return <TasksTab />;
  if (tab === "Events") return <EventsTab />;
  if (tab === "Review") return <ReviewTab />;
  if (drawable) return <Graph />;
  return (
    <Empty title="Too many tasks to draw">
      <p>The graph shows up to {MOST_DRAWN} tasks.</p>
      <Button onClick={() => setTab("Tasks")}>Show the List</Button>
    </Empty>
  );
}
