import { useQuery } from "@tanstack/react-query";
import { lazy, Suspense, useState } from "react";
import { Empty, Loaded, Loading } from "../components/Loaded";
import { Editor } from "../editor/Editor";
import { useConnection } from "../engine/feed";
import { overviewQuery } from "../engine/queries";
import { PieceScreen } from "../piece/PieceScreen";
import type { Overview } from "../shell";
import { Welcome } from "../welcome/Welcome";
import { EngineBanner } from "./EngineBanner";
import { FaultBoundary } from "./FaultBoundary";
import { type Go, type Place, remember, startingPlace } from "./place";
import { Sidebar } from "./Sidebar";
import "./app.css";

const SettingsScreen = lazy(() => import("../settings/SettingsScreen"));
const TranscriptsScreen = lazy(() => import("../transcripts/TranscriptsScreen"));
const HealthScreen = lazy(() => import("../health/HealthScreen"));

export function App() {
  const { state } = useConnection();
  const overview = useQuery({ ...overviewQuery, enabled: state === "connected" });
  /** Null until the projects are known, or the operator goes somewhere. */
  const [place, setPlace] = useState<Place | null>(null);
  if (place === null && overview.data) setPlace(startingPlace(overview.data));
  const go: Go = (next) => {
    remember(next);
    setPlace(next);
  };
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
        <Sidebar overview={overview.data} place={place} go={go} />
        <main>
          <FaultBoundary key={identity(place)}>
            <Suspense fallback={<Loading what="the view" />}>{body()}</Suspense>
          </FaultBoundary>
        </main>
      </div>
    </div>
  );
}

/** A screen starts afresh when this changes. Agent View shares its piece's. */
const identity = (place: Place | null) =>
  JSON.stringify({ ...place, agent: undefined, tab: undefined, task: undefined });

function Screen({ overview, place, go }: { overview: Overview; place: Place; go: Go }) {
  if (place.view === "piece")
    return (
      <PieceScreen id={place.piece} agent={place.agent} tab={place.tab} task={place.task} go={go} />
    );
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
