import { useMutation } from "@tanstack/react-query";
import type { Navigate } from "../app/route";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { Empty, Loading } from "../components/Loaded";
import { useRefusal } from "../components/useRefusal";
import { useRetainedState } from "../components/useRetainedState";
import { call, type PieceSpec, type PlanPreview, type ProjectView } from "../shell";
import { ImportedDraft } from "./ImportedDraft";
import { withEdits } from "./withEdits";

/** `asRead` is the spec of `preview` before any edit. */
type LoadedIssues = { preview: PlanPreview; asRead: PieceSpec };

export function FromIssues({ project, navigate }: { project: ProjectView; navigate: Navigate }) {
  const [search, setSearch, forgetSearch] = useRetainedState(`issue-search/${project.id}`, () => ({
    query: "",
    to_plan: false,
  }));
  const [shown, show, forget] = useRetainedState<LoadedIssues | null>(
    `issues/${project.id}`,
    () => null,
  );
  const read = useMutation({
    mutationFn: () => call("ReadIssues", { project: project.id, ...search }),
    onSuccess: (preview) => {
      const spec = shown ? withEdits(preview.spec, shown.asRead, shown.preview.spec) : preview.spec;
      show({ preview: { ...preview, spec }, asRead: preview.spec });
    },
  });
  const refusal = useRefusal(read.error, search);
  return (
    <>
      <form
        className="row toolbar"
        onSubmit={(event) => {
          event.preventDefault();
          read.mutate();
        }}
      >
        <input
          className="grow"
          aria-label="Issues"
          placeholder="Numbers such as 12, 15, or a search such as label:bug"
          spellCheck={false}
          value={search.query}
          onChange={(event) => setSearch({ ...search, query: event.target.value })}
        />
        <label className="row">
          <input
            type="checkbox"
            checked={search.to_plan}
            onChange={() => setSearch({ ...search, to_plan: !search.to_plan })}
          />
          <span>Have one issue planned</span>
        </label>
        <Button type="submit" variant={shown ? "plain" : "lead"} disabled={read.isPending}>
          Find Issues
        </Button>
      </form>
      <div className="banners">
        <RefusalBanner error={refusal} />
      </div>
      {read.isPending ? (
        <Loading what="the issues" />
      ) : shown ? (
        <ImportedDraft
          project={project.id}
          preview={shown.preview}
          onChange={(spec) => show({ ...shown, preview: { ...shown.preview, spec } })}
          onSaved={(piece) => {
            forget();
            forgetSearch();
            navigate({ view: "piece", piece });
          }}
        />
      ) : (
        <Empty title="Start from GitHub or GitLab">
          <p>
            Each issue becomes a task, and the pull request closes it. Anyone may have written an
            issue, so read the draft before you start it.
          </p>
        </Empty>
      )}
    </>
  );
}
