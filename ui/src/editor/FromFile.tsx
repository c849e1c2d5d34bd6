import { useMutation } from "@tanstack/react-query";
import { FileDown } from "lucide-react";
import type { Navigate } from "../app/route";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { Loading } from "../components/Loaded";
import { PathField } from "../components/PathField";
import { useRefusal } from "../components/useRefusal";
import { useRetainedState } from "../components/useRetainedState";
import {
  call,
  type PieceSpec,
  type PlanPreview,
  type ProjectView,
  platform,
  type ReadPlanFile,
} from "../shell";

import { ImportedDraft } from "./ImportedDraft";

import { useFileDrop } from "./useFileDrop";

import { withEdits } from "./withEdits";

const FORMATS = [
  ["Spec Kit", "specs/NAME/tasks.md"],
  ["Kiro", ".kiro/specs/NAME/tasks.md"],
  ["Task Master", ".taskmaster/tasks/tasks.json"],
  ["beads", ".beads/issues.jsonl"],
  ["Ralph", "prd.json"],
  ["OpenSpec", "openspec/changes/NAME"],
  ["Backlog.md", "backlog/tasks"],
  ["Cursor", ".cursor/plans/NAME.plan.md"],
  ["Task headings", "docs/plans/NAME.md"],
  ["Any checklist", "TODO.md"],
  ["A piece file", "piece.toml"],
];

/** `asRead` is the spec of `preview` before any edit. */
type LoadedPlan = { path: string; preview: PlanPreview; asRead: PieceSpec };

export function FromFile({ project, navigate }: { project: ProjectView; navigate: Navigate }) {
  const [path, setPath, forgetPath] = useRetainedState(`plan-path/${project.id}`, () => "");
  const [shown, show, forget] = useRetainedState<LoadedPlan | null>(
    `plan/${project.id}`,
    () => null,
  );
  const read = useMutation({
    mutationFn: async ({ path, tag }: ReadPlanFile) =>
      call("ReadPlanFile", { path: await platform.resolvePath(path, project.path), tag }),
    onSuccess: (preview, { path }) => {
      const asRead = preview.spec;
      const spec =
        shown?.path === path ? withEdits(asRead, shown.asRead, shown.preview.spec) : asRead;
      show({ path, preview: { ...preview, spec }, asRead });
    },
    onError: (_, { path }) => shown?.path === path || show(null),
  });
  const refusal = useRefusal(read.error, path);
  const open = (path: string) => {
    setPath(path);
    read.mutate({ path, tag: null });
  };
  const { isOver, error: dropError } = useFileDrop(open);
  return (
    <>
      <form
        className="toolbar"
        onSubmit={(event) => {
          event.preventDefault();
          open(path.trim());
        }}
      >
        <PathField
          label="Plan or piece file"
          placeholder="A path from the repository's root"
          pick={() => platform.pickFile("Plan or piece file", project.path)}
          path={path}
          onType={setPath}
          onPick={open}
        >
          <Button type="submit" variant={shown ? "plain" : "lead"} disabled={!path.trim()}>
            Read File
          </Button>
        </PathField>
      </form>
      <div className="banners">
        <RefusalBanner error={dropError ?? refusal} />
      </div>
      {read.isPending ? (
        <Loading what="the plan" />
      ) : shown && !isOver ? (
        <ImportedDraft
          project={project.id}
          preview={shown.preview}
          onChange={(spec) => show({ ...shown, preview: { ...shown.preview, spec } })}
          onTag={(tag) => read.mutate({ path: shown.path, tag })}
          onSaved={(piece) => {
            forget();
            forgetPath();
            navigate({ view: "piece", piece });
          }}
        />
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <section className="empty drop" aria-label="Plan formats" tabIndex={0} data-over={isOver}>
          <FileDown size={22} className="dim" />
          <h2>Drop a plan here</h2>
          <p>You see its tasks, and what was dropped or assumed, before anything is saved.</p>
          <dl className="facts">
            {FORMATS.map(([tool, where]) => (
              <div key={tool}>
                <dt>{tool}</dt>
                <dd className="mono">{where}</dd>
              </div>
            ))}
          </dl>
        </section>
      )}
    </>
  );
}
