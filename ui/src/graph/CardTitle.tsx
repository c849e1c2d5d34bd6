import { Button } from "../components/Button";
import { useShown } from "../piece/context";
import { type Named, taskName } from "../text/tasks";

export function CardTitle({ task }: { task: Named }) {
  const { select } = useShown();
  return (
    <Button look="quiet" className="card-title" title={task.title} onClick={() => select(task.id)}>
      <span className="clamp">{taskName(task)}</span>
    </Button>
  );
}
