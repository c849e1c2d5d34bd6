import { Menu } from "@base-ui/react/menu";
import { Check, Trash2 } from "lucide-react";
import { Button } from "../components/Button";
import { Dropdown, Select } from "../components/Dropdown";
import { formatList } from "../text/format";
import { type TaskForm, toggled, withNeed } from "./form";
import { TaskOptions } from "./TaskOptions";
import "./editor.css";

type Props = {
  task: TaskForm;
  position: number;
  tasks: TaskForm[];
  ids: Map<number, string>;
  /** The ids of tasks outside the form that this one may need. */
  others?: string[];
  /** Whether a stored task may get another id. */
  renames?: boolean;
  takesFocus: boolean;
  onChange: (task: TaskForm) => void;
  onRemove?: () => void;
};

export function TaskFields(props: Props) {
  const { task, position, tasks, ids, others = [], takesFocus, onChange, onRemove } = props;
  const isCommand = task.runs === "command";
  const text = isCommand ? "command" : "brief";
  const needed = tasks.flatMap(({ key }, index) =>
    task.needs.includes(key) ? [others.length + index + 1] : [],
  );
  return (
    <fieldset className="task-fields" aria-label={`Task ${position}`}>
      <div className="row">
        <b className="figures">{position}</b>
        <input
          aria-label={`Title of task ${position}`}
          placeholder="Title"
          // biome-ignore lint/a11y/noAutofocus: only for the task that was just added
          autoFocus={takesFocus}
          value={task.title}
          onChange={(event) => onChange({ ...task, title: event.target.value })}
        />
        {onRemove && (
          <Button
            aria-label={`Remove task ${position}`}
            title="Remove this task"
            onClick={onRemove}
          >
            <Trash2 size={13} />
          </Button>
        )}
      </div>
      <div className="row buttons">
        <Select
          aria-label={`Who runs task ${position}`}
          value={task.runs}
          onChange={(event) => onChange({ ...task, runs: event.target.value as TaskForm["runs"] })}
        >
          <option value="agent">Agent</option>
          <option value="command">Shell command</option>
        </Select>
        {tasks.length + others.length + task.outside.length > 1 && (
          <Dropdown
            label={`Needs ${formatList([...needed, ...task.outside], 4) || "no other task"}`}
          >
            <Needs {...props} />
          </Dropdown>
        )}
      </div>
      <textarea
        aria-label={`${isCommand ? "Command" : "Brief"} of task ${position}`}
        className={isCommand ? "mono" : ""}
        rows={isCommand ? 3 : 7}
        spellCheck={!isCommand}
        placeholder={
          isCommand
            ? "A command to run in the task's worktree"
            : "The brief: what to do, and how to tell that it is done"
        }
        value={task[text]}
        onChange={(event) => onChange({ ...task, [text]: event.target.value })}
      />
      <TaskOptions
        task={task}
        id={ids.get(task.key) ?? ""}
        renames={props.renames || task.stored === null}
        onChange={onChange}
      />
    </fieldset>
  );
}

function Needs({ task, tasks, ids, others = [], onChange }: Props) {
  return (
    <>
      {tasks.map(
        ({ key, title }, index) =>
          key !== task.key && (
            <Need
              key={key}
              name={`${others.length + index + 1} ${title || ids.get(key)}`}
              needed={task.needs.includes(key)}
              set={(needed) => onChange(withNeed(task, key, needed))}
            />
          ),
      )}
      {[...new Set([...others, ...task.outside])].map((id) => (
        <Need
          key={`outside/${id}`}
          name={id}
          needed={task.outside.includes(id)}
          set={(needed) => onChange({ ...task, outside: toggled(task.outside, id, needed) })}
        />
      ))}
    </>
  );
}

function Need(props: { name: string; needed: boolean; set: (needed: boolean) => void }) {
  return (
    <Menu.CheckboxItem
      nativeButton
      render={<Button variant="quiet" />}
      checked={props.needed}
      onCheckedChange={props.set}
    >
      <span className="tick">{props.needed && <Check size={11} />}</span>
      <span className="clip">{props.name}</span>
    </Menu.CheckboxItem>
  );
}
