import type { Navigate } from "../app/route";
import { Button } from "../components/Button";
import { useRetainedState } from "../components/useRetainedState";
import type { PieceId, PieceSpec, ProjectView } from "../shell";
import { BLANK_PIECE, fieldBinder, trimmed } from "./draft";
import { tasksOf, withNewTask } from "./form";
import { GraphEditor } from "./GraphEditor";
import { BaseField, NameField } from "./PieceFields";
import { SaveBar } from "./SaveBar";
import { withEdits } from "./withEdits";

type Props = {
  project: ProjectView;
  stored: { id: PieceId; spec: PieceSpec } | null;
  navigate: Navigate;
};

const FIRST_SPEC: PieceSpec = { ...BLANK_PIECE, tasks: tasksOf(withNewTask({ tasks: [] })) };

export function ByHand({ project, stored, navigate }: Props) {
  // The stored draft may change while edits wait here, so they are kept with the version they began on.
  const [edits, setEdits, forget] = useRetainedState<{ base: PieceSpec; spec: PieceSpec } | null>(
    `form/${project.id}/${stored?.id}`,
    () => null,
  );
  const base = stored?.spec ?? FIRST_SPEC;
  const spec = edits ? withEdits(base, edits.base, edits.spec) : base;
  const setSpec = (spec: PieceSpec) => setEdits({ base, spec });
  const bind = fieldBinder(spec, setSpec);
  const leave = (piece: PieceId) => {
    forget();
    navigate({ view: "piece", piece });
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
      <GraphEditor
        key={JSON.stringify(base.tasks)}
        tasks={spec.tasks}
        onChange={(tasks) => setSpec({ ...spec, tasks })}
      />
      <SaveBar
        draft={{ project: project.id, spec: trimmed(spec), replace: stored?.id ?? null }}
        onSaved={leave}
      >
        {stored && <Button onClick={() => leave(stored.id)}>Cancel</Button>}
      </SaveBar>
    </>
  );
}
