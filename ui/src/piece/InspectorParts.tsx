import { X } from "lucide-react";
import { Button } from "../components/Button";
import { type Named, taskName } from "../text/tasks";
import { useShown } from "./context";

export const MOST_LISTED = 12;

export function InspectorTitle({ children }: { children: string }) {
  const { select } = useShown();
  return (
    <div className="row top">
      <h2>{children}</h2>
      <Button look="quiet" className="end icon" aria-label="Deselect" onClick={() => select(null)}>
        <X size={14} />
      </Button>
    </div>
  );
}

export function Related({ heading, tasks }: { heading: string; tasks: Named[] }) {
  const { select } = useShown();
  if (tasks.length === 0) return null;
  return (
    <>
      <h3>{heading}</h3>
      {tasks.slice(0, MOST_LISTED).map((task) => (
        <Button key={task.id} look="quiet" className="line" onClick={() => select(task.id)}>
          <span className="clip">{taskName(task)}</span>
        </Button>
      ))}
      {tasks.length > MOST_LISTED && (
        <small className="dim">and {tasks.length - MOST_LISTED} more</small>
      )}
    </>
  );
}
