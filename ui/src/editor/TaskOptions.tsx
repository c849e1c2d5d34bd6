import { AgentOptions } from "../components/AgentOptions";
import { Select } from "../components/Dropdown";
import type { TaskOptions as Options, TaskForm } from "./form";

type Props = { task: TaskForm; id: string; renames: boolean; onChange: (task: TaskForm) => void };

/** The fields for a task's less common keys. */
export function TaskOptions({ task, id, renames, onChange }: Props) {
  const { options } = task;
  const isCommand = task.runs === "command";
  const set = (changed: Partial<Options>) =>
    onChange({ ...task, options: { ...options, ...changed } });
  const text = (key: "model" | "area" | "gate" | "task_timeout") => ({
    value: options[key] ?? "",
    spellCheck: false,
    onChange: (event: { target: { value: string } }) => set({ [key]: event.target.value || null }),
  });
  const tick = (label: string, checked: boolean, change: (on: boolean) => Partial<Options>) => (
    <label className="row">
      <input type="checkbox" checked={checked} onChange={(e) => set(change(e.target.checked))} />
      <span>{label}</span>
    </label>
  );
  return (
    <details className="task-options">
      <summary className="clip">
        <span>More</span> <code className="dim">{id}</code>
      </summary>
      <div>
        <div className="halves">
          <label className="field">
            <span>Id</span>
            <input
              className="mono"
              value={task.id}
              placeholder={id}
              disabled={!renames}
              spellCheck={false}
              onChange={(event) => onChange({ ...task, id: event.target.value })}
            />
          </label>
          <label className="field">
            <span>Area</span>
            <input placeholder="A label" {...text("area")} />
          </label>
        </div>
        {!isCommand && (
          <div className="halves">
            <div className="field">
              <label htmlFor={`agent-${task.key}`}>Agent</label>
              <Select
                id={`agent-${task.key}`}
                value={options.agent ?? ""}
                onChange={(event) => set({ agent: event.target.value || null })}
              >
                <option value="">The piece's</option>
                <AgentOptions current={options.agent} />
              </Select>
            </div>
            <label className="field">
              <span>Model</span>
              <input placeholder="The piece's" {...text("model")} />
            </label>
          </div>
        )}
        <label className="field">
          <span>Gate</span>
          <input
            className="mono"
            placeholder={options.gate === "" ? "None" : "The piece's"}
            disabled={options.gate === ""}
            {...text("gate")}
          />
        </label>
        <label className="field">
          <span>Time limit</span>
          <input placeholder="The piece's, or for example 90m" {...text("task_timeout")} />
        </label>
        <label className="field">
          <span>Touches</span>
          <textarea
            className="mono"
            rows={2}
            placeholder="src/export/**"
            spellCheck={false}
            value={options.touches.join("\n")}
            onChange={(event) => set({ touches: event.target.value.split("\n") })}
          />
          <small className="dim">One glob a line. Tasks that overlap take turns.</small>
        </label>
        {tick("Lands without a gate", options.gate === "", (on) => ({ gate: on ? "" : null }))}
        {tick("May finish without a change", options.may_be_empty ?? isCommand, (on) => ({
          may_be_empty: on === isCommand ? null : on,
        }))}
        {tick("Already done", options.done, (done) => ({ done }))}
      </div>
    </details>
  );
}
