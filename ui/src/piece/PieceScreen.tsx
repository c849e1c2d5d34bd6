import { Tabs } from "@base-ui/react/tabs";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { type AgentRoute, type Navigate, TABS, type Tab } from "../app/route";
import { Phases } from "../checkpoint/Phases";
import { Button } from "../components/Button";
import { Empty, Loaded } from "../components/Loaded";
import { lazyComponent } from "../components/lazyComponent";
import { useIsPhone } from "../components/useIsPhone";
import { pieceQuery } from "../engine/queries";
import { Graph } from "../graph/Graph";
import { asRefusal, type PieceId, type PieceView } from "../shell";
import { capitalized } from "../text/format";
import { openPlan } from "../text/sprints";
import { isFinished, taskWithId } from "../text/tasks";
import { ActionBar } from "./ActionBar";
import { EventsTab } from "./EventsTab";
import { Inspector } from "./Inspector";
import { PieceBanners } from "./PieceBanners";
import { PieceHeader } from "./PieceHeader";
import { PieceScope } from "./PieceScope";
import { TasksTab } from "./TasksTab";

const AgentView = lazyComponent(async () => (await import("../agent/AgentView")).AgentView);
const ReviewTab = lazyComponent(async () => (await import("../review/ReviewTab")).ReviewTab);
const TimelineTab = lazyComponent(
  async () => (await import("../timeline/TimelineTab")).TimelineTab,
);

/** With more tasks than this, a graph is slow to lay out and less useful than the list. */
const MAX_DRAWN = 300;

type Navigation = { agent?: AgentRoute; tab?: Tab; task?: string; navigate: Navigate };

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

const isDrawable = (piece: PieceView) =>
  piece.tasks.length + (openPlan(piece)?.tasks.length ?? 0) <= MAX_DRAWN;

function Piece({ piece, agent, task, tab: asked, navigate }: Navigation & { piece: PieceView }) {
  // This is read once, so that the tab does not switch by itself when the piece finishes.
  const [wasFinished] = useState(() => isFinished(piece));
  const tasksTab = !useIsPhone() && isDrawable(piece) ? "graph" : "tasks";
  const tab = asked ?? (wasFinished && !task ? "review" : tasksTab);
  const hasInspector = tab === "graph" || tab === "tasks";
  const here = { view: "piece", piece: piece.id, tab, task } as const;
  const setTab = (next: Tab) => navigate({ ...here, tab: next });
  const select = (id: string | null) =>
    navigate({ ...here, tab: hasInspector ? tab : tasksTab, task: id ?? undefined });
  const agentTask = taskWithId(piece, agent?.task);
  return (
    <PieceScope
      piece={piece}
      // The tab and task are kept in the route, so that going back from Agent View returns to them.
      navigate={(route) => navigate(route.view === "piece" ? { ...here, ...route } : route)}
      selection={{ selected: task ?? null, select }}
    >
      {agentTask ? (
        <AgentView task={agentTask} number={agent?.attempt} />
      ) : (
        <Tabs.Root className="screen" value={tab} onValueChange={setTab}>
          <PieceHeader piece={piece} />
          <div className="row tabs">
            <Tabs.List className="row whole" activateOnFocus aria-label="Views of the piece">
              {TABS.map((name) => (
                <Tabs.Tab key={name} value={name}>
                  {capitalized(name)}
                </Tabs.Tab>
              ))}
            </Tabs.List>
            <Phases piece={piece} />
          </div>
          <PieceBanners
            openReview={tab === "review" ? null : () => setTab("review")}
            showSummary={hasInspector && !task ? null : () => select(null)}
          />
          <Tabs.Panel key={tab} value={tab} className="split" tabIndex={-1}>
            <TabBody piece={piece} tab={tab} setTab={setTab} />

            {hasInspector && <Inspector />}
          </Tabs.Panel>
          <ActionBar without={tab === "review" ? ["ask-for-verdict"] : []} />
        </Tabs.Root>
      )}
    </PieceScope>
  );
}

type BodyProps = { piece: PieceView; tab: Tab; setTab: (tab: Tab) => void };

function TabBody({ piece, tab, setTab }: BodyProps) {
  if (tab === "timeline") return <TimelineTab />;
  if (tab === "events") return <EventsTab />;
  if (tab === "review") return <ReviewTab />;
  if (piece.tasks.length === 0) {
    return (
      <Empty title="No tasks yet">
        <p>Press Start, and an agent proposes them.</p>
      </Empty>
    );
  }
  if (tab === "tasks") return <TasksTab />;
  if (isDrawable(piece)) return <Graph />;
  return (
    <Empty title="Too many tasks to draw">
      <p>The graph shows up to {MAX_DRAWN} tasks.</p>
      <Button onClick={() => setTab("tasks")}>Show the List</Button>
    </Empty>
  );
}
