import { Tabs } from "@base-ui/react/tabs";
import { useQuery } from "@tanstack/react-query";
import { ChevronLeft } from "lucide-react";
import { useRef, useState } from "react";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { Elapsed } from "../components/Clock";
import { Dropdown } from "../components/Dropdown";
import { FileRow } from "../components/Files";
import { Empty, Loaded, Loading } from "../components/Loaded";
import { VirtualList } from "../components/VirtualList";
import { changesQuery } from "../engine/queries";
import { useShown } from "../piece/context";
import { ActionRefusal } from "../piece/PieceBanners";
import { AttemptItems, RestoreLink } from "../piece/TaskParts";
import type { AttemptView, TaskView } from "../shell";
import { count, dollars, dotted } from "../text/format";
import { isLive, taskName } from "../text/tasks";
import { AttemptNotice } from "./AttemptNotice";
import { Composer } from "./Composer";
import { isError } from "./rows";
import { Transcript, type TranscriptHandle } from "./Transcript";
import { useTranscript } from "./useTranscript";
import "./agent.css";

type Props = { task: TaskView; attempt: AttemptView };

export default function AgentView({ task, number }: { task: TaskView; number?: number }) {
  const { openAgent } = useShown();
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
  const { piece, openAgent } = useShown();
  const { agent_label, model, turns, cost_usd } = attempt;
  const cost = dollars(cost_usd);
  return (
    <header className="row agent-header">
      <Button
        look="quiet"
        className="dim crumb"
        title="Back to the piece"
        // The button that led here is gone, so the keyboard would start from nowhere.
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
        {dotted(agent_label, model, turns > 0 && count(turns, "turn"))} ·{" "}
        <Elapsed over={[attempt]} />
        {cost && ` · ${cost} est.`}
      </span>
    </header>
  );
}

function Attempt({ task, attempt }: Props) {
  const { piece } = useShown();
  const { reading, error, readMore } = useTranscript(piece.id, task.id, attempt.number);
  const [tab, setTab] = useState("Transcript");
  const transcript = useRef<TranscriptHandle>(null);
  const isLatest = attempt === task.attempts.at(-1);
  const live = isLatest && isLive(task);
  return (
    <Tabs.Root className="screen" value={tab} onValueChange={setTab}>
      <div className="row tabs">
        <Tabs.List className="row" activateOnFocus>
          <Tabs.Tab value="Transcript">Transcript</Tabs.Tab>
          <Tabs.Tab value="Changes">Changes</Tabs.Tab>
        </Tabs.List>
        {tab === "Transcript" && (
          <Button
            className="end"
            disabled={!reading?.entries.some(isError)}
            onClick={() => transcript.current?.showNextError()}
          >
            Next error
          </Button>
        )}
      </div>
      <div className="banners">
        <AttemptNotice task={task} attempt={attempt} isLatest={isLatest} />
        <RefusalBanner error={error} actions={<Button onClick={readMore}>Load Again</Button>} />
      </div>
      <Tabs.Panel value="Transcript" className="screen" tabIndex={-1}>
        {reading === null && !error && <Loading what="the transcript" />}
        {reading?.entries.length === 0 && (
          <Empty title={live ? "Nothing is written yet" : "This attempt wrote nothing"}>
            <p>{live ? "It will show here as it comes." : "The notice above says how it ended."}</p>
          </Empty>
        )}
        {reading && reading.entries.length > 0 && (
          <Transcript ref={transcript} reading={reading} live={live} readMore={readMore} />
        )}
      </Tabs.Panel>
      <Tabs.Panel value="Changes" className="screen" tabIndex={-1}>
        {attempt.snapshot ? (
          <Changes task={task} attempt={attempt} />
        ) : (
          <Empty title="No snapshot of this attempt">
            <p>One is taken when the agent stops, and its files then show here.</p>
          </Empty>
        )}
      </Tabs.Panel>
      <ActionRefusal />
      {isLatest && <Composer task={task} />}
    </Tabs.Root>
  );
}

function Changes({ task, attempt }: Props) {
  const { piece } = useShown();
  const changes = useQuery(changesQuery(piece.id, task.id, attempt.number, attempt));
  return (
    <Loaded query={changes} what="the changes">
      {(files) =>
        files.length === 0 ? (
          <Empty title="No file was changed">
            <p>The transcript shows what this attempt did instead.</p>
          </Empty>
        ) : (
          <>
            <div className="row toolbar">
              <p className="dim clip grow">
                {count(files.length, "file")} changed, kept in <code>{attempt.snapshot}</code>
              </p>
              <RestoreLink task={task} attempt={attempt} />
            </div>
            <VirtualList label="Changes" items={files} keyOf={(file) => file.path} rowHeight={34}>
              {(file) => <FileRow file={file} />}
            </VirtualList>
          </>
        )
      }
    </Loaded>
  );
}
