import { useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { Empty, Loaded } from "../components/Loaded";
import { useConnection } from "../engine/feed";
import { overviewQuery } from "../engine/queries";
import { MorningScreen } from "../morning/MorningScreen";
import type { Overview } from "../shell";
import { Welcome } from "../welcome/Welcome";
import { CloseNotice } from "./CloseNotice";
import { EngineBanner } from "./EngineBanner";
import { ErrorBoundary } from "./ErrorBoundary";
import type { Navigate, Route } from "./route";
import { Sidebar, TopBar } from "./Sidebar";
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
import { useRoute } from "./useRoute";
import "./app.css";

const NO_PROJECTS: Overview = { projects: [] };

export function App({ firstRoute }: { firstRoute: Route | null }) {
  const { state } = useConnection();
  const overview = useQuery({ ...overviewQuery, enabled: state === "connected" });
  const [route, goTo] = useRoute(overview.data, firstRoute);
  const [isDrawerOpen, setDrawerOpen] = useState(false);
  const navigate: Navigate = (next) => {
    setDrawerOpen(false);
    goTo(next);
  };
  const { run, overlay, closeOverlay } = useCommands(overview.data ?? NO_PROJECTS, route, navigate);
  const main = useRef<HTMLElement>(null);
  const screen = screenKey(route);
  // Focus moves to the new screen, so that the next Tab goes into it and not on through the
  // sidebar.
  useEffect(() => {
    if (screen && !main.current?.contains(document.activeElement)) main.current?.focus();
  }, [screen]);
  const body = () => {
    if (route?.view === "health") return <HealthScreen navigate={navigate} />;
    if (state === "unreachable" && !overview.data) {
      return (
        <Empty title="The engine is not running">
          <p>Your pieces show here once it starts. Health works without it.</p>
        </Empty>
      );
    }
    return (
      <Loaded query={overview} what="your projects">
        {(loaded) => route && <Screen overview={loaded} route={route} navigate={navigate} />}
      </Loaded>
    );
  };
  return (
    <div className="app">
      <EngineBanner
        wasConnected={overview.data !== undefined}
        openHealth={route?.view === "health" ? null : () => navigate({ view: "health" })}
      />
      <TopBar
        hasProjects={overview.data !== undefined}
        isDrawerOpen={isDrawerOpen}
        toggleDrawer={() => setDrawerOpen(!isDrawerOpen)}
        navigate={navigate}
      />
      <div className="workspace" data-drawer={isDrawerOpen}>
        <Sidebar
          overview={overview.data}
          route={route}
          navigate={navigate}
          openPalette={() => run("palette")}
        />
        <main ref={main} tabIndex={-1} aria-busy={route === null && state !== "unreachable"}>
          <ErrorBoundary key={screen}>{body()}</ErrorBoundary>
        </main>
      </div>
      <Palette
        open={overlay === "palette"}
        onClose={closeOverlay}
        overview={overview.data ?? NO_PROJECTS}
        route={route}
        navigate={navigate}
        run={run}
      />
      {overlay === "shortcuts" && <Shortcuts onClose={closeOverlay} />}
      <CloseNotice />
    </div>
  );
}

/** A screen is remounted when this key changes. All the views of one piece share a key. */
const screenKey = (route: Route | null) =>
  route && JSON.stringify({ ...route, agent: undefined, tab: undefined, task: undefined });

function Screen({
  overview,
  route,
  navigate,
}: {
  overview: Overview;
  route: Route;
  navigate: Navigate;
}) {
  if (route.view === "needs-you")
    return <MorningScreen overview={overview} card={route.card} navigate={navigate} />;
  if (route.view === "piece") {
    const { piece, agent, tab, task } = route;
    return <PieceScreen id={piece} agent={agent} tab={tab} task={task} navigate={navigate} />;
  }
  if (route.view === "transcripts")
    return <TranscriptsScreen file={route.file} navigate={navigate} />;
  if (route.view === "settings") {
    return <SettingsScreen overview={overview} project={route.project} navigate={navigate} />;
  }
  if (route.view === "editor") {
    const project = overview.projects.find(({ id }) => id === route.project);
    if (project) return <Editor project={project} draft={route.draft} navigate={navigate} />;
  }
  return <Welcome navigate={navigate} />;
}
