import { useQuery } from "@tanstack/react-query";
import { Button } from "../components/Button";
import { call, type TaskView } from "../shell";
import { joinFacts, weekdayAndTime } from "../text/format";
import { workIn } from "../text/tasks";
import { usePieceContext } from "./context";

/** Every snapshot of a task, including those that Retry Fresh, Clean and Recover have taken. */
export function Snapshots({ task }: { task: TaskView }) {
  const { piece, actions } = usePieceContext();
  const { data: snapshots = [] } = useQuery({
    queryKey: ["snapshots", piece.id, task.id, task.revision, task.state, task.worktree],
    queryFn: () => call("GetSnapshots", { piece: piece.id, task: task.id }),
    staleTime: 0,
  });
  if (snapshots.length === 0) return null;
  return (
    <section aria-label="Snapshots">
      <h3>Snapshots</h3>
      {snapshots.map((snapshot, index) => {
        const { reference, attempt, taken_at } = snapshot;
        const name =
          attempt === null
            ? `Extra Snapshot ${snapshots.slice(index).filter((it) => it.attempt === null).length}`
            : `Attempt ${attempt}`;
        return (
          <div key={reference} className="row file">
            <span className="clip" title={`${weekdayAndTime(taken_at)}, ${reference}`}>
              {joinFacts(name, workIn(snapshot))}
            </span>
            <Button
              variant="link"
              className="end"
              aria-label={`Restore ${name}`}
              onClick={() =>
                actions.setForm({ kind: "restore", task: task.id, snapshot: reference, name })
              }
            >
              Restore
            </Button>
          </div>
        );
      })}
    </section>
  );
}
