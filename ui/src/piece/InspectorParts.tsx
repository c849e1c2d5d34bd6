import { X } from "lucide-react";
import { Button } from "../components/Button";
import { type TaskRef, taskName } from "../text/tasks";
import { usePieceContext } from "./context";

export const MAX_LISTED = 12;

export function InspectorTitle({ children }: { children: string }) {
  const { select } = usePieceContext();
  return (
    <div className="row top">
      <h2>{children}</h2>
      <Button
        variant="quiet"
        className="end icon"
        aria-label="Deselect"
        onClick={() => select(null)}
      >
        <X size={14} />
      </Button>
    </div>
  );
}

export function Related({ heading, tasks }: { heading: string; tasks: TaskRef[] }) {
  const { select } = usePieceContext();
  if (tasks.length === 0) return null;
  return (
    <>
      <h3>{heading}</h3>
      {tasks.slice(0, MAX_LISTED).map((task) => (
        <Button key={task.id} variant="quiet" className="line" onClick={() => select(task.id)}>
          <span className="clip">{taskName(task)}</span>
        </Button>
      ))}
      {tasks.length > MAX_LISTED && (
        <small className="dim">and {tasks.length - MAX_LISTED} more</small>
      )}
    </>
  );
}
