import { Button } from "../components/Button";
import { usePieceContext } from "../piece/context";
import { type TaskRef, taskName } from "../text/tasks";

export function CardTitle({ task }: { task: TaskRef }) {
  const { select } = usePieceContext();
  return (
    <Button
      variant="quiet"
      className="card-title"
      title={task.title}
      onClick={() => select(task.id)}
    >
      <span className="clamp">{taskName(task)}</span>
    </Button>
  );
}
