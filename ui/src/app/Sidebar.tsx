import { Activity, FolderOpen, Plus } from "lucide-react";
import icon from "../../../icons/icon.svg";
import { Button } from "../components/Button";
import { StateIcon } from "../components/State";
import { HealthMark } from "../health/HealthMark";
import type { Overview, PieceSummary, ProjectView } from "../shell";
import type { Go, Place } from "./place";

type Navigation = { place: Place | null; go: Go };

export function Sidebar({ overview, place, go }: Navigation & { overview: Overview | undefined }) {
  return (
    <nav className="sidebar" aria-label="Projects">
      <div className="row brand">
        <img src={icon} alt="" width={22} height={22} />
        Reprise
      </div>
      <div className="sidebar-projects">
        {overview?.projects.length === 0 && (
          <p className="dim">Your projects and their pieces will show here.</p>
        )}
        {overview?.projects.map((project) => (
          <Project key={project.id} project={project} place={place} go={go} />
        ))}
      </div>
      <Button
        look="quiet"
        className="dim"
        aria-current={place?.view === "welcome"}
        onClick={() => go({ view: "welcome" })}
      >
        <FolderOpen size={14} />
        Open repository
      </Button>
      <Button
        look="quiet"
        className="dim"
        aria-label="Health"
        aria-describedby="health-mark"
        aria-current={place?.view === "health"}
        onClick={() => go({ view: "health" })}
      >
        <Activity size={14} />
        Health
        <span id="health-mark" className="row end">
          <HealthMark overview={overview} />
        </span>
      </Button>
    </nav>
  );
}

function Project({ project, place, go }: Navigation & { project: ProjectView }) {
  const editing = place?.view === "editor" && place.project === project.id ? place : null;
  const current = place?.view === "piece" ? place.piece : editing?.draft;
  return (
    <section aria-label={project.name}>
      <h3 className="clip" title={project.path}>
        {project.name}
      </h3>
      {project.pieces.map((piece) => (
        <Button
          key={piece.id}
          look="quiet"
          title={piece.name}
          aria-current={piece.id === current}
          onClick={() => go({ view: "piece", piece: piece.id })}
        >
          <StateIcon
            state={piece.state === "running" && piece.needs_you ? "failed" : piece.state}
          />
          <span className="clip">{piece.name}</span>
          <small className="dim end figures">{progress(piece)}</small>
        </Button>
      ))}
      <Button
        look="quiet"
        className="dim"
        aria-current={editing !== null && current === undefined}
        onClick={() => go({ view: "editor", project: project.id })}
      >
        <Plus size={14} />
        New piece
      </Button>
    </section>
  );
}

const progress = ({ state, done, total }: PieceSummary) =>
  ["draft", "review", "done"].includes(state) ? state : `${done}/${total}`;
