import { useMutation } from "@tanstack/react-query";
import type { Go } from "../app/place";
import { RefusalBanner } from "../components/Banner";
import { PathForm } from "../components/PathForm";
import { type PieceSpec, type ProjectView, shell } from "../shell";
import { count, dotted, listed } from "../text/format";
import { SaveBar } from "./SaveBar";

const MOST_PREVIEWED = 200;

export function FromFile({ project, go }: { project: ProjectView; go: Go }) {
  const read = useMutation({
    mutationFn: (path: string) => shell.readPieceFile(path, project.path),
  });
  const spec = read.data;
  return (
    <>
      <div className="scroller">
        <div className="page">
          <PathForm
            label="Piece file"
            placeholder="piece.toml"
            submit="Read File"
            lead={!spec}
            busy={read.isPending}
            pick={() => shell.pickPieceFile(project.path)}
            onSubmit={read.mutate}
          />
          <RefusalBanner error={read.error} />
          {read.isIdle && (
            <p className="dim">
              Choose a piece file to preview it. A relative path starts at the repository.
            </p>
          )}
          {spec && <Preview spec={spec} />}
        </div>
      </div>
      {spec && (
        <SaveBar
          draft={() => ({ project: project.id, spec, replace: null })}
          onSaved={(piece) => go({ view: "piece", piece })}
        />
      )}
    </>
  );
}

function Preview({ spec: { name, goal, base, flow, tasks } }: { spec: PieceSpec }) {
  const positions = new Map(tasks.map((task, index) => [task.id, index + 1]));
  const settings = Object.entries(flow);
  return (
    <section className="preview" aria-label="Preview">
      <div className="row">
        <h2 className="clip">{name}</h2>
        <span className="dim">{dotted(count(tasks.length, "task"), base && `from ${base}`)}</span>
      </div>
      {goal && <p className="dim prose">{goal}</p>}
      {settings.length > 0 && <h3>Flow settings</h3>}
      <dl className="facts">
        {settings.map(([key, value]) => (
          <div key={key}>
            <dt>{key}</dt>
            <dd className="mono">{[value].flat().join(", ")}</dd>
          </div>
        ))}
      </dl>
      <h3>Tasks</h3>
      <ul className="boxed">
        {tasks.slice(0, MOST_PREVIEWED).map((task, index) => (
          <li key={task.id}>
            <div className="row">
              <b className="clip">{`${index + 1} ${task.title ?? task.id}`}</b>
              {task.needs.length > 0 && (
                <small className="dim end">
                  Needs {listed(task.needs.map((id) => positions.get(id) ?? id))}
                </small>
              )}
            </div>
            <p className={`dim prose ${task.command ? "mono" : "clamp"}`}>
              {task.command ?? task.brief}
            </p>
          </li>
        ))}
        {tasks.length > MOST_PREVIEWED && (
          <li className="dim">and {count(tasks.length - MOST_PREVIEWED, "more task")}</li>
        )}
      </ul>
    </section>
  );
}
