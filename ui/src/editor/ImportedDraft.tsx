import { Loading } from "../components/Loaded";
import type { PieceId, PieceSpec, PlanPreview, ProjectView } from "../shell";
import { CommandFields, gateLabel } from "./CommandFields";
import { trimmed } from "./draft";
import { ImportPreview } from "./ImportPreview";
import { SaveBar } from "./SaveBar";
import { useInherited } from "./useInherited";

type Props = {
  project: ProjectView["id"];
  preview: PlanPreview;
  onChange: (spec: PieceSpec) => void;
  onTag?: (tag: string) => void;
  onSaved: (piece: PieceId) => void;
};

/** The preview of an import, with its commands and the button that saves it. */
export function ImportedDraft({ project, preview, onChange, onTag, onSaved }: Props) {
  const inherited = useInherited(project);
  if (inherited.isPending) return <Loading what="the plan" />;
  const { spec } = preview;
  const own = { ...inherited.suggested, ...spec.flow };
  const flow = { ...inherited.settings, ...own };
  return (
    <>
      <ImportPreview preview={preview} onChange={onChange} onTag={(tag) => onTag?.(tag)}>
        <CommandFields
          suggested={inherited.readiness ?? {}}
          flow={flow}
          set={(changed) => onChange({ ...spec, flow: { ...spec.flow, ...changed } })}
        />
      </ImportPreview>
      <SaveBar
        draft={{ project, spec: { ...trimmed(spec), flow: own }, replace: null }}
        terms={gateLabel(flow)}
        onSaved={onSaved}
      />
    </>
  );
}
