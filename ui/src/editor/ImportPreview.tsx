import { ArrowLeft } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Select } from "../components/Dropdown";
import { Empty } from "../components/Loaded";
import type { ImportNote, PieceSpec, PlanPreview, TaskSpec } from "../shell";
import { capitalized, count, formatList, joinFacts } from "../text/format";
import { fieldBinder } from "./draft";
import { excerpt, type PlannedTask } from "./PlanCard";
import { PlanGraph } from "./PlanGraph";

type Props = {
  preview: PlanPreview;
  onChange: (spec: PieceSpec) => void;
  onTag: (tag: string) => void;
  /** The fields of `setup` and `gate`. */
  children: ReactNode;
};

export function ImportPreview(props: Props) {
  const { tasks } = props.preview.spec;
  const [selected, select] = useState<string | null>(null);
  const planned = useMemo(() => tasks.map(asPlanned), [tasks]);
  const task = tasks.find(({ id }) => id === selected);
  return (
    <section className="plan" aria-label="Preview">
      {tasks.length > 0 ? (
        <PlanGraph tasks={planned} selected={selected} onSelect={select} />
      ) : (
        <Empty title="No tasks yet">
          <p>An agent plans them when the piece starts.</p>
          {props.preview.spec.closes && (
            <p className="prose quoted issue-text">{props.preview.spec.spec_file?.text}</p>
          )}
        </Empty>
      )}
      <div className="plan-side" key={selected}>
        {task ? <Task task={task} onBack={() => select(null)} /> : <Summary {...props} />}
      </div>
    </section>
  );
}

function asPlanned(
  { id, title, brief, command, done, needs }: TaskSpec,
  index: number,
): PlannedTask {
  // The id is shown because the lists of what was dropped or assumed name tasks by it.
  const otherId = title !== null && id !== String(index + 1) && `id ${id}`;
  const text = joinFacts(otherId, command ?? excerpt(title ?? id, brief ?? ""));
  const isCommand = command !== null;
  return { id, position: index + 1, title: title ?? id, text, isCommand, done, needs };
}

function Summary({ preview, onChange, onTag, children }: Props) {
  const { format, spec, tags } = preview;
  const done = spec.tasks.filter((task) => task.done).length;
  const { setup: _setup, gate: _gate, ...flow } = spec.flow;
  const facts = Object.entries({ base: spec.base, spec: spec.spec_file?.name, ...flow });
  const bind = fieldBinder(spec, onChange);
  return (
    <>
      <div>
        <h2>{capitalized(format)}</h2>
        <p className="dim">
          {joinFacts(count(spec.tasks.length, "task"), done > 0 && `${done} done`)}
        </p>
      </div>
      {tags.length > 1 && (
        <div className="row">
          <label htmlFor="plan-tag">Tag</label>
          <Select id="plan-tag" value={tags[0]} onChange={(event) => onTag(event.target.value)}>
            {tags.toSorted().map((tag) => (
              <option key={tag}>{tag}</option>
            ))}
          </Select>
        </div>
      )}
      <label className="field">
        <span>Name</span>
        <input spellCheck={false} {...bind("name")} />
      </label>
      <label className="field">
        <span>Goal</span>
        <textarea rows={2} placeholder="Every agent reads it" {...bind("goal")} />
      </label>
      {children}
      <Facts facts={facts} />
      <Notes title="Dropped" notes={preview.dropped_notes} />
      <Notes title="Assumed" notes={preview.assumed_notes} />
    </>
  );
}

function Task({ task, onBack }: { task: TaskSpec; onBack: () => void }) {
  const { title, brief, command, needs, ...rest } = task;
  return (
    <>
      <div>
        <Button variant="link" onClick={onBack}>
          <ArrowLeft size={12} /> The whole plan
        </Button>
        <h2 className="prose">{title ?? task.id}</h2>
      </div>
      <Facts facts={Object.entries({ ...rest, needs: formatList(needs) })} />
      <p className={`prose ${command ? "mono" : ""}`}>{command ?? brief}</p>
    </>
  );
}

/** Lists the piece-file keys that are set, with their values. */
function Facts({ facts }: { facts: [string, unknown][] }) {
  const written = facts.map(([key, value]) => [key, [value].flat().join(", ")] as const);
  const shown = written.filter(([key, value]) => value && !(key === "done" && value === "false"));
  if (shown.length === 0) return null;
  return (
    <dl className="facts">
      {shown.map(([key, value]) => (
        <div key={key}>
          <dt>{key}</dt>
          <dd className="mono prose">{value}</dd>
        </div>
      ))}
    </dl>
  );
}

function Notes({ title, notes }: { title: string; notes: ImportNote[] }) {
  if (notes.length === 0) return null;
  return (
    <section aria-label={title}>
      <h3>{title}</h3>
      <ul className="import-notes">
        {notes.map(({ cause, subjects }) => (
          <li key={cause}>
            <TextWithCode text={subjects === null ? `${cause}.` : cause} />
            {subjects !== null && <span className="dim">: {subjects}.</span>}
          </li>
        ))}
      </ul>
    </section>
  );
}
