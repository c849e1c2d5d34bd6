import { useMutation } from "@tanstack/react-query";
import type { Navigate } from "../app/route";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { PathField } from "../components/PathField";
import { useRefusal } from "../components/useRefusal";
import { useRetainedState } from "../components/useRetainedState";
import { refreshPiece } from "../engine/feed";
import { call, type Layer, type PieceId, type ProjectView, platform } from "../shell";
import { joinFacts } from "../text/format";
import { Concerns } from "../welcome/Concerns";
import { CommandFields, gateLabel } from "./CommandFields";
import { BLANK_PIECE, fieldBinder, trimmed } from "./draft";
import { BaseField, NameField } from "./PieceFields";
import { PipelineChoice } from "./PipelineChoice";
import { useFileDrop } from "./useFileDrop";
import { useInherited } from "./useInherited";

export function FromGoal({ project, navigate }: { project: ProjectView; navigate: Navigate }) {
  const [spec, setSpec, forgetSpec] = useRetainedState(`goal/${project.id}`, () => BLANK_PIECE);
  const [path, setPath, forgetPath] = useRetainedState(`spec-path/${project.id}`, () => "");
  const inherited = useInherited(project.id);
  const own = { ...inherited.suggested, ...spec.flow };
  const flow = { ...inherited.settings, ...own };
  const setFlow = (changed: Layer) => setSpec({ ...spec, flow: { ...spec.flow, ...changed } });
  const bind = fieldBinder(spec, setSpec);
  const { isOver, error: dropError } = useFileDrop(setPath);

  const plan = useMutation({
    mutationFn: async () => {
      const file = path.trim() && (await platform.resolvePath(path.trim(), project.path));
      const spec_file = file ? await call("ReadSpecFile", { path: file }) : null;
      const draft = {
        project: project.id,
        spec: { ...trimmed(spec), flow: own, spec_file },
        replace: null,
      };
      const { id } = await call("SaveDraft", draft);
      await startOrForget(id);
      return id;
    },
    onSuccess: async (piece) => {
      await refreshPiece(piece);
      forgetSpec();
      forgetPath();
      navigate({ view: "piece", piece });
    },
  });
  const refusal = useRefusal(plan.error, [spec, path]);
  // Planning is disabled until the form shows who pays and which commands will run.
  const canPlan =
    Boolean(spec.goal?.trim() || path.trim()) && !plan.isPending && !inherited.isPending;
  const payer = inherited.readiness?.payer;
  const terms = joinFacts(
    payer && `Who pays: ${payer}`,
    gateLabel(flow),
    Boolean(flow.setup) && `Setup: ${flow.setup}`,
  );

  return (
    <>
      <div className="scroller">
        <div className="page goal">
          <Concerns project={project.id} />
          <label className="field">
            <span>Goal</span>
            <textarea
              rows={3}
              placeholder="What should be there in the morning? For example: export any report as CSV, from the API and the toolbar."
              onKeyDown={(event) => {
                const isSubmit = event.key === "Enter" && (event.ctrlKey || event.metaKey);
                if (isSubmit && canPlan) plan.mutate();
              }}
              {...bind("goal")}
            />
          </label>
          <div data-over={isOver}>
            <PathField
              label="Spec file"
              placeholder="Optional. Drop one here; it need not be committed"
              pick={() => platform.pickFile("Spec file", project.path)}
              path={path}
              onType={setPath}
            />
          </div>
          <PipelineChoice flow={flow} set={setFlow} />
          <label className="row">
            <input
              type="checkbox"
              checked={flow.auto_resume === true}
              onChange={(event) => setFlow({ auto_resume: event.target.checked })}
            />
            <span>Pass checkpoints without me</span>
            <span className="dim clip">
              {flow.auto_resume
                ? "It goes on to Review by itself."
                : "Otherwise the plan waits for your approval."}
            </span>
          </label>
          <div className="halves">
            <NameField placeholder="Made from the goal" {...bind("name")} />
            <BaseField {...bind("base")} />
          </div>
          <CommandFields suggested={inherited.readiness ?? {}} flow={flow} set={setFlow} />
        </div>
      </div>
      <div className="banners">
        <RefusalBanner error={refusal ?? dropError} />
      </div>
      <footer className="row">
        <span className="dim grow clamp">{inherited.isPending ? "Checking who pays…" : terms}</span>
        <Button variant="lead" disabled={!canPlan} onClick={() => plan.mutate()}>
          Plan It
        </Button>
      </footer>
    </>
  );
}

/**
 * Starts the draft, and deletes it if the start is refused. The form still has all the input, and a
 * leftover draft would take its name.
 */
async function startOrForget(piece: PieceId) {
  try {
    await call("ActOnPiece", { piece, action: "start" });
  } catch (refusal) {
    const { state } = await call("GetPiece", { piece });
    if (state !== "draft") return;
    await call("DeletePiece", { piece });
    throw refusal;
  }
}
