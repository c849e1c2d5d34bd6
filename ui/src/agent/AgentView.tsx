import { Tabs } from "@base-ui/react/tabs";
import { ChevronLeft } from "lucide-react";
import { useState } from "react";
import { Button } from "../components/Button";
import { Elapsed } from "../components/Clock";
import { Dropdown } from "../components/Dropdown";
import { Empty } from "../components/Loaded";
import { ChangesView } from "../diff/ChangesView";
import { usePieceContext } from "../piece/context";
import { ActionRefusal } from "../piece/PieceBanners";
import { AttemptItems } from "../piece/TaskMenus";
import { RestoreLink } from "../piece/TaskParts";
import type { AttemptView, TaskView } from "../shell";
import { count, dollars, joinFacts } from "../text/format";
import { taskName } from "../text/tasks";
import { AttemptNotice } from "./AttemptNotice";
import { Comparison } from "./Comparison";
import { Composer } from "./Composer";
import { Toolbar } from "./Toolbar";
import { useAttemptViewer } from "./useViewer";
import { Viewer } from "./Viewer";

type Props = { task: TaskView; attempt: AttemptView };

export function AgentView({ task, number }: { task: TaskView; number?: number }) {
  const { openAgent } = usePieceContext();
  const attempt = task.attempts.find((one) => one.number === number) ?? task.attempts.at(-1);
  if (!attempt) {
    return (
      <Empty title="This task has not started">
        <Button onClick={() => openAgent(undefined)}>Back to the Piece</Button>
      </Empty>
    );
  }
  return (
    <div className="screen">
      <Header task={task} attempt={attempt} />
      <Attempt key={`${task.id}/${attempt.number}`} task={task} attempt={attempt} />
    </div>
  );
}

function Header({ task, attempt }: Props) {
  const { piece, openAgent } = usePieceContext();
  const { agent_label, model, turns, cost_usd } = attempt;
  const cost = dollars(cost_usd);
  return (
    <header className="row agent-header">
      <Button
        variant="quiet"
        className="dim crumb"
        title="Back to the piece"
        // The button that opened this view is gone, so the keyboard focus needs a new place.
        autoFocus
        onClick={() => openAgent(undefined)}
      >
        <ChevronLeft size={14} />
        <span className="clip">{piece.name}</span>
      </Button>
      <span className="dim">/</span>
      <h1 className="clip" title={task.title}>
        {taskName(task)}
      </h1>
      <Dropdown label={`Attempt ${attempt.number} of ${task.attempts.length}`}>
        <AttemptItems task={task} attempts={task.attempts} />
      </Dropdown>
      <span className="dim end">
        {joinFacts(agent_label, model, turns > 0 && count(turns, "turn"))} ·{" "}
        <Elapsed over={[attempt]} />
        {cost && ` · ${cost} est.`}
      </span>
    </header>
  );
}

const TABS = ["Transcript", "Changes", "Compare attempts"];

function Attempt({ task, attempt }: Props) {
  const { piece } = usePieceContext();
  const viewer = useAttemptViewer(piece, task, attempt, "end");
  const [tab, setTab] = useState("Transcript");
  const isLatest = attempt === task.attempts.at(-1);
  return (
    <Tabs.Root className="screen" value={tab} onValueChange={setTab}>
      <div className="row tabs viewer-tabs">
        <Tabs.List className="row" activateOnFocus>
          {TABS.map((name) => (
            <Tabs.Tab key={name} value={name}>
              {name}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {tab === "Transcript" && <Toolbar viewer={viewer} />}
        {tab === "Changes" && attempt.snapshot && (
          <span className="end">
            <RestoreLink task={task} attempt={attempt} />
          </span>
        )}
      </div>
      {tab !== "Compare attempts" && (
        <div className="banners attempt-notice">
          <AttemptNotice task={task} attempt={attempt} isLatest={isLatest} />
        </div>
      )}
      <Tabs.Panel value="Transcript" className="screen" tabIndex={-1}>
        <Viewer viewer={viewer} label="Transcript" />
      </Tabs.Panel>
      <Tabs.Panel value="Changes" className="screen" tabIndex={-1}>
        <ChangesView piece={piece} task={task.id} attempt={attempt.number} />
      </Tabs.Panel>
      <Tabs.Panel value="Compare attempts" className="screen" tabIndex={-1}>
        <Comparison task={task} attempt={attempt} />
      </Tabs.Panel>
      <ActionRefusal />
      {isLatest && <Composer task={task} />}
    </Tabs.Root>
  );
}
