import { Dialog } from "@base-ui/react/dialog";
import { useMutation } from "@tanstack/react-query";
import { Banner, RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { Modal } from "../components/Modal";
import { useRefusal } from "../components/useRefusal";
import { useRetainedState } from "../components/useRetainedState";
import type { PieceDialogProps } from "../dialogs/props";
import { GraphEditor } from "../editor/GraphEditor";
import { openPlan } from "../text/sprints";
import "./checkpoint.css";

/**
 * Edits the proposed plan. Closing it with Escape keeps the edits for next time, unless the plan
 * changes.
 */
export function PlanEditor({ piece, actions, onClose }: PieceDialogProps) {
  const plan = openPlan(piece);
  const proposed = plan?.tasks.map(({ task }) => task) ?? [];
  const [tasks, setTasks, forget] = useRetainedState(
    `plan/${piece.id}/${JSON.stringify(proposed)}`,
    () => proposed,
  );
  const leave = () => {
    forget();
    onClose();
  };
  const save = useMutation({
    mutationFn: () => actions.editTasks({ edit: "plan", tasks }),
    onSuccess: leave,
  });
  const refusal = useRefusal(save.error, tasks);
  return (
    <Modal className="plan-editor" holdsInput onClose={onClose}>
      <div className="row baseline toolbar">
        <Dialog.Title className="whole">Edit Plan</Dialog.Title>
        <span className="dim clip">{piece.name}</span>
      </div>
      <GraphEditor tasks={tasks} onChange={setTasks} others={piece.tasks.map(({ id }) => id)} />
      <div className="banners">
        <RefusalBanner error={refusal} />
        {!plan && <Banner tone="wait" title="This plan no longer waits for approval" />}
      </div>
      <footer className="row">
        <small className="dim grow">No task is made until you approve the plan.</small>
        <Button onClick={leave}>Cancel</Button>
        <Button variant="lead" disabled={!plan || save.isPending} onClick={() => save.mutate()}>
          Save Plan
        </Button>
      </footer>
    </Modal>
  );
}
