import { useQuery } from "@tanstack/react-query";
import { FolderOpen, Menu, Plus } from "lucide-react";
import { type ComponentProps, useId } from "react";
import { Button } from "../components/Button";
import { Chip, StateIcon } from "../components/State";
import { useIsPhone } from "../components/useIsPhone";
import { HealthMark } from "../health/HealthMark";
import { needsQuery } from "../morning/queries";
import { shortcutLabel } from "../palette/keys";
import type { Overview, PieceSummary, ProjectView, Trigger } from "../shell";
import type { Navigate, Route } from "./route";

type Navigation = { route: Route | null; navigate: Navigate };
type Props = Navigation & { overview: Overview | undefined; openPalette: () => void };

export function Sidebar({ overview, route, navigate, openPalette }: Props) {
  const link = (view: "needs-you" | "welcome" | "transcripts" | "health" | "settings") =>
    ({
      variant: "quiet",
      "aria-current": route?.view === view,
      onClick: () => navigate({ view }),
    }) as const;
  return (
    <nav className="sidebar" aria-label="Projects">
      <Button className="search dim" onClick={openPalette}>
        Search or run… <kbd>{shortcutLabel("K")}</kbd>
      </Button>
      <BadgedButton label="Needs You" {...link("needs-you")}>
        {overview && <NeedsCount />}
      </BadgedButton>
      <div className="sidebar-projects">
        {overview?.projects.length === 0 && (
          <p className="dim">Your projects and their pieces will show here.</p>
        )}
        {overview?.projects.map((project) => (
          <Project key={project.id} project={project} route={route} navigate={navigate} />
        ))}
        <Button {...link("welcome")} className="dim open-repository">
          <FolderOpen size={14} />
          Open repository
        </Button>
      </div>
      <Button {...link("transcripts")} className="dim">
        Transcripts
      </Button>
      <BadgedButton label="Health" {...link("health")} className="dim">
        <HealthMark overview={overview} />
      </BadgedButton>
      <Button {...link("settings")} className="dim">
        Settings
      </Button>
    </nav>
  );
}

type TopBarProps = {
  hasProjects: boolean;
  isDrawerOpen: boolean;
  toggleDrawer: () => void;
  navigate: Navigate;
};

/** On a phone the sidebar is a drawer, and this is what stays of it. */
export function TopBar({ hasProjects, isDrawerOpen, toggleDrawer, navigate }: TopBarProps) {
  if (!useIsPhone()) return null;
  return (
    <nav className="row top-bar" aria-label="Main">
      <Button variant="quiet" aria-expanded={isDrawerOpen} onClick={toggleDrawer}>
        <Menu size={18} />
        Pieces
      </Button>
      <Button variant="quiet" className="end" onClick={() => navigate({ view: "needs-you" })}>
        Needs You
        {hasProjects && <NeedsCount />}
      </Button>
    </nav>
  );
}

/**
 * A button with a badge. The badge lies over the button as its description, so that the button's
 * accessible name does not change.
 */
function BadgedButton({
  label,
  children,
  ...button
}: ComponentProps<typeof Button> & { label: string }) {
  const id = useId();
  return (
    <section className="marked" aria-label={label}>
      <Button aria-describedby={id} {...button}>
        {label}
      </Button>
      <span id={id} className="row">
        {children}
      </span>
    </section>
  );
}

function NeedsCount() {
  const needs = useQuery(needsQuery).data;
  if (!needs?.count) return null;
  const isAllWell = needs.pieces.every(({ piece }) => piece.state === "review");
  return <Chip tone={isAllWell ? "ok" : "bad"}>{needs.count}</Chip>;
}

function Project({ project, route, navigate }: Navigation & { project: ProjectView }) {
  const editing = route?.view === "editor" && route.project === project.id ? route : null;
  const current = route?.view === "piece" ? route.piece : editing?.draft;
  return (
    <section aria-label={project.name}>
      <h3 className="clip" title={project.path}>
        {project.name}
      </h3>
      {project.pieces.map((piece) => (
        <Button
          key={piece.id}
          variant="quiet"
          title={piece.name}
          className={piece.state === "done" ? "dim" : ""}
          aria-current={piece.id === current}
          onClick={() => navigate({ view: "piece", piece: piece.id })}
        >
          {piece.pull_request_need ? (
            <StateIcon state="blocked" label="its pull request needs you" />
          ) : piece.state === "running" && piece.needs_you > 0 ? (
            <StateIcon state="failed" label="running, and needs you" />
          ) : piece.state === "review" && piece.fails_gate ? (
            <StateIcon state="failed" label="in review, and fails the gate" />
          ) : (
            <StateIcon state={piece.state} />
          )}
          <span className="clip">{piece.name}</span>
          <small className="dim end figures">{progress(piece)}</small>
        </Button>
      ))}
      <Button
        variant="quiet"
        className="dim"
        aria-current={editing !== null && current === undefined}
        onClick={() => navigate({ view: "editor", project: project.id })}
      >
        <Plus size={14} />
        New piece
      </Button>
    </section>
  );
}

const CHECKPOINT_LABELS: Partial<Record<Trigger, string>> = {
  planning_complete: "plan",
  circuit_breaker: "breaker",
  deadline: "deadline",
};

function progress({ state, checkpoint, phase, done, total }: PieceSummary): string {
  if (["draft", "review", "done"].includes(state)) return state;
  const isBuilding = phase === null || phase === "build";
  return (checkpoint && CHECKPOINT_LABELS[checkpoint]) ?? (isBuilding ? `${done}/${total}` : phase);
}
