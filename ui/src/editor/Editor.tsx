import { Tabs } from "@base-ui/react/tabs";
import { useQuery } from "@tanstack/react-query";
import type { Navigate } from "../app/route";
import { Loaded } from "../components/Loaded";
import { useRetainedState } from "../components/useRetainedState";
import { specQuery } from "../engine/queries";
import type { PieceId, ProjectView } from "../shell";
import { ByHand } from "./ByHand";
import { FromFile } from "./FromFile";
import { FromGoal } from "./FromGoal";
import { FromIssues } from "./FromIssues";
import "./editor.css";

type Props = { project: ProjectView; draft: PieceId | undefined; navigate: Navigate };

export function Editor({ project, draft, navigate }: Props) {
  const [way, setWay] = useRetainedState(`way/${project.id}`, () => "goal");
  const header = (
    <header className="row">
      <span className="dim crumb clip">{project.name} /</span>
      <h1>{draft === undefined ? "New piece" : "Edit draft"}</h1>
      <code className="dim end clip" title={project.path}>
        {project.path}
      </code>
    </header>
  );
  if (draft !== undefined) {
    return (
      <div className="screen untabbed">
        {header}
        <StoredDraft project={project} draft={draft} navigate={navigate} />
      </div>
    );
  }
  return (
    <Tabs.Root className="screen" value={way} onValueChange={setWay}>
      {header}
      <Tabs.List className="row tabs" activateOnFocus>
        <Tabs.Tab value="goal">From a Goal</Tabs.Tab>
        <Tabs.Tab value="file">From a File</Tabs.Tab>
        <Tabs.Tab value="issues">From Issues</Tabs.Tab>
        <Tabs.Tab value="hand">By Hand</Tabs.Tab>
      </Tabs.List>
      <Tabs.Panel value="goal" className="screen" tabIndex={-1}>
        <FromGoal project={project} navigate={navigate} />
      </Tabs.Panel>
      <Tabs.Panel value="hand" className="screen" tabIndex={-1}>
        <ByHand project={project} stored={null} navigate={navigate} />
      </Tabs.Panel>
      <Tabs.Panel value="file" className="screen" tabIndex={-1}>
        <FromFile project={project} navigate={navigate} />
      </Tabs.Panel>
      <Tabs.Panel value="issues" className="screen" tabIndex={-1}>
        <FromIssues project={project} navigate={navigate} />
      </Tabs.Panel>
    </Tabs.Root>
  );
}

function StoredDraft({ project, draft, navigate }: Props & { draft: PieceId }) {
  return (
    <Loaded query={useQuery(specQuery(draft))} what="the draft">
      {(spec) => <ByHand project={project} stored={{ id: draft, spec }} navigate={navigate} />}
    </Loaded>
  );
}
