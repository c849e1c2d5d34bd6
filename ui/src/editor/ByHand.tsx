import type { Go } from "../app/place";
import { Button } from "../components/Button";
import { useKept } from "../components/useKept";
import type { PieceId, PieceSpec, ProjectView } from "../shell";
import { BLANK_PIECE, bound, tidied } from "./draft";
import { tasksOf, withNewTask } from "./form";
import { GraphEditor } from "./GraphEditor";
import { BaseField, NameField } from "./PieceFields";
import { SaveBar } from "./SaveBar";

type Props = { project: ProjectView; stored: { id: PieceId; spec: PieceSpec } | null; go: Go };

export function ByHand({ project, stored, go }: Props) {
  const [spec, setSpec, forget] = useKept(
    `form/${project.id}/${stored?.id}`,
    (): PieceSpec => stored?.spec ?? { ...BLANK_PIECE, tasks: tasksOf(withNewTask({ tasks: [] })) },
  );
  const bind = bound(spec, setSpec);
  const leave = (piece: PieceId) => {
    forget();
    go({ view: "piece", piece });
  };
  return (
    <>
      <div className="toolbar piece-fields">
        <NameField placeholder="csv-export" {...bind("name")} />
        <label className="field">
          <span>Goal</span>
          <textarea rows={1} placeholder="Every agent reads it" {...bind("goal")} />
        </label>
        <BaseField {...bind("base")} />
      </div>
      <GraphEditor tasks={spec.tasks} onChange={(tasks) => setSpec({ ...spec, tasks })} />
      <SaveBar
        draft={{ project: project.id, spec: tidied(spec), replace: stored?.id ?? null }}
        onSaved={leave}
      >
        {stored && <Button onClick={() => leave(stored.id)}>Cancel</Button>}
      </SaveBar>
    </>
  );
}
