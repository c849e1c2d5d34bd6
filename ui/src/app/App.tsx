import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { Empty, Loaded } from "../components/Loaded";
import { useConnection } from "../engine/feed";
import { overviewQuery } from "../engine/queries";
import { MorningScreen } from "../morning/MorningScreen";
import type { Overview } from "../shell";
import { Welcome } from "../welcome/Welcome";
import { EngineBanner } from "./EngineBanner";
import { FaultBoundary } from "./FaultBoundary";
import type { Go, Place } from "./place";
import { Sidebar } from "./Sidebar";
import {
  Editor,
  HealthScreen,
  Palette,
  PieceScreen,
  SettingsScreen,
  Shortcuts,
  TranscriptsScreen,
} from "./screens";
import { useCommands } from "./useCommands";
import { usePlace } from "./usePlace";
import { WorkGoesOn } from "./WorkGoesOn";
import "./app.css";

const NO_PROJECTS: Overview = { projects: [] };

export function App({ firstPlace }: { firstPlace: Place | null }) {
  const { state } = useConnection();
  const overview = useQuery({ ...overviewQuery, enabled: state === "connected" });
  const [place, go] = usePlace(overview.data, firstPlace);
  const { run, overlay, closeOverlay } = useCommands(overview.data ?? NO_PROJECTS, place, go);
  const main = useRef<HTMLElement>(null);
  const screen = identity(place);
  // The next Tab goes into the screen that was asked for, and not on through the sidebar.
  useEffect(() => {
    if (screen && !main.current?.contains(document.activeElement)) main.current?.focus();
  }, [screen]);
  const body = () => {
    if (place?.view === "health") return <HealthScreen go={go} />;
    if (state === "away" && !overview.data) {
      return (
        <Empty title="The engine is not running">
          <p>Your pieces show here once it starts. Health works without it.</p>
        </Empty>
      );
    }
    return (
      <Loaded query={overview} what="your projects">
        {(loaded) => place && <Screen overview={loaded} place={place} go={go} />}
      </Loaded>
    );
  };
  return (
    <div className="app">
      <EngineBanner
        wasConnected={overview.data !== undefined}
        openHealth={place?.view === "health" ? null : () => go({ view: "health" })}
      />
      <div className="workspace">
        <Sidebar
          overview={overview.data}
          place={place}
          go={go}
          openPalette={() => run("palette")}
        />
        <main ref={main} tabIndex={-1} aria-busy={place === null && state !== "away"}>
          <FaultBoundary key={screen}>{body()}</FaultBoundary>
        </main>
      </div>
      <Palette
        open={overlay === "palette"}
        onClose={closeOverlay}
        overview={overview.data ?? NO_PROJECTS}
        place={place}
        go={go}
        run={run}
      />
      {overlay === "shortcuts" && <Shortcuts onClose={closeOverlay} />}
      <WorkGoesOn />
    </div>
  );
}

/** A screen starts afresh when this changes. All the views of one piece share theirs. */
const identity = (place: Place | null) =>
  place && JSON.stringify({ ...place, agent: undefined, tab: undefined, task: undefined });

function Screen({ overview, place, go }: { overview: Overview; place: Place; go: Go }) {
  if (place.view === "needs-you") return <MorningScreen overview={overview} go={go} />;
  if (place.view === "piece") {
    const { piece, agent, tab, task } = place;
    return <PieceScreen id={piece} agent={agent} tab={tab} task={task} go={go} />;
  }
  if (place.view === "transcripts") return <TranscriptsScreen file={place.file} go={go} />;
  if (place.view === "settings") {
    return <SettingsScreen overview={overview} project={place.project} go={go} />;
  }
  if (place.view === "editor") {
    const project = overview.projects.find(({ id }) => id === place.project);
    if (project) return <Editor project={project} draft={place.draft} go={go} />;
  }
  return <Welcome go={go} />;
}
