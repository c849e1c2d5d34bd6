import { Menu } from "@base-ui/react/menu";
import { Check, Trash2 } from "lucide-react";
import { Button } from "../components/Button";
import { Dropdown, Select } from "../components/Dropdown";
import { listed } from "../text/format";
import type { TaskForm } from "./form";

type Props = {
  task: TaskForm;
  position: number;
  tasks: TaskForm[];
  ids: Map<number, string>;
  takesFocus: boolean;
  onChange: (task: TaskForm) => void;
  onRemove?: () => void;
};

export function TaskFields(props: Props) {
  const { task, position, tasks, ids, takesFocus, onChange, onRemove } = props;
  const isCommand = task.runs === "command";
  const text = isCommand ? "command" : "brief";
  const needed = task.needs.map((key) => tasks.findIndex((other) => other.key === key) + 1);
  return (
    <fieldset className="panel task-fields" aria-label={`Task ${position}`}>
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
        <Select
          aria-label={`Who runs task ${position}`}
          value={task.runs}
          onChange={(event) => onChange({ ...task, runs: event.target.value as TaskForm["runs"] })}
        >
          <option value="agent">Agent</option>
          <option value="command">Shell command</option>
        </Select>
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
      <textarea
        aria-label={`${isCommand ? "Command" : "Brief"} of task ${position}`}
        className={isCommand ? "mono" : ""}
        rows={isCommand ? 2 : 3}
        spellCheck={!isCommand}
        placeholder={
          isCommand
            ? "A command to run in the task's worktree"
            : "The brief: what to do, and how to tell that it is done"
        }
        value={task[text]}
        onChange={(event) => onChange({ ...task, [text]: event.target.value })}
      />
      <div className="row">
        {tasks.length > 1 && (
          <Dropdown label={`Needs ${listed(needed.toSorted((a, b) => a - b)) || "no other task"}`}>
            <Needs {...props} />
          </Dropdown>
        )}
        <small className="dim end clip">
          id <code>{ids.get(task.key)}</code>
        </small>
      </div>
    </fieldset>
  );
}

function Needs({ task, tasks, ids, onChange }: Props) {
  const set = (key: number, needed: boolean) => {
    const others = task.needs.filter((need) => need !== key);
    onChange({ ...task, needs: needed ? [...others, key] : others });
  };
  return tasks.map(
    ({ key, title }, index) =>
      key !== task.key && (
        <Menu.CheckboxItem
          key={key}
          nativeButton
          render={<Button look="quiet" />}
          checked={task.needs.includes(key)}
          onCheckedChange={(needed) => set(key, needed)}
        >
          <span className="tick">{task.needs.includes(key) && <Check size={11} />}</span>
          <span className="clip">{`${index + 1} ${title || ids.get(key)}`}</span>
        </Menu.CheckboxItem>
      ),
  );
}
