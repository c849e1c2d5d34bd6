import { CircleAlert, Terminal } from "lucide-react";
import { Button } from "../components/Button";
import { StateIcon } from "../components/State";

/** A task that has not run yet, as the editor and the preview draw it. */
export type PlannedTask = {
  /** Stable while the task is edited. */
  id: string;
  position: number;
  title: string;
  text: string;
  isCommand: boolean;
  done: boolean;
  needs: string[];
  fault?: string;
};

type Props = { task: PlannedTask; selected: boolean; onSelect: (id: string) => void };

export function PlanCard({ task, selected, onSelect }: Props) {
  const name = `${task.position} ${task.title}`;
  return (
    <article
      className={`card plan-card nopan ${task.fault ? "card-blocked" : ""}`}
      aria-label={name}
      aria-current={selected}
    >
      <div className="row top">
        <StateIcon state={task.done ? "done" : "pending"} />
        <Button
          variant="quiet"
          className="card-title"
          title={name}
          onClick={() => onSelect(task.id)}
        >
          <span className="clamp">{name}</span>
        </Button>
      </div>
      <small className={`row ${task.fault ? "wait" : "dim"}`}>
        {task.fault ? <CircleAlert size={12} /> : task.isCommand && <Terminal size={12} />}
        <span className="clip">{task.fault ?? (task.done ? "Already done" : task.text)}</span>
      </small>
    </article>
  );
}

/** Picks a line of the text for a card, skipping labels and lines that repeat the title. */
export function excerpt(title: string, text: string): string {
  const lines = text.slice(0, 600).split("\n");
  const start = title.slice(0, 30);
  return lines.find((line) => line.trim() && !line.endsWith(":") && !line.includes(start)) ?? "";
}
