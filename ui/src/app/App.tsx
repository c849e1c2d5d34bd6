import { useQuery } from "@tanstack/react-query";
import { Suspense, useState } from "react";
import { Loaded, Loading } from "../components/Loaded";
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

export function App() {
  const connected = useConnection().state === "connected";
  const overview = useQuery({ ...overviewQuery, enabled: connected });
  return (
    <div className="app">
      <EngineBanner wasConnected={overview.data !== undefined} />
      <Loaded query={overview} what="your projects">
        {(loaded) => <Workspace overview={loaded} />}
      </Loaded>
    </div>
  );
}

function Workspace({ overview }: { overview: Overview }) {
  const [place, setPlace] = useState(() => startingPlace(overview));
  const go: Go = (next) => {
    remember(next);
    setPlace(next);
  };
  return (
    <div className="workspace">
      <Sidebar overview={overview} place={place} go={go} />
      <main>
        <FaultBoundary key={identity(place)}>
          <Suspense fallback={<Loading what="the view" />}>
            <Screen overview={overview} place={place} go={go} />
          </Suspense>
        </FaultBoundary>
      </main>
    </div>
  );
}

/** A screen starts afresh when this changes. Agent View shares its piece's. */
const identity = (place: Place) => JSON.stringify({ ...place, agent: undefined });

function Screen({ overview, place, go }: { overview: Overview; place: Place; go: Go }) {
  if (place.view === "piece") return <PieceScreen id={place.piece} agent={place.agent} go={go} />;
  if (place.view === "editor") {
    const project = overview.projects.find(({ id }) => id === place.project);
    if (project) return <Editor project={project} draft={place.draft} go={go} />;
  }
  return <Welcome go={go} />;
}
