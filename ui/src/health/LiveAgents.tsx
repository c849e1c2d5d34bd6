import { useQuery } from "@tanstack/react-query";
import type { Navigate } from "../app/route";
import { Button } from "../components/Button";
import { Elapsed } from "../components/Clock";
import { Loaded } from "../components/Loaded";
import { Chip, StateIcon } from "../components/State";
import { agentsQuery } from "../engine/queries";
import type { LiveAgent } from "../shell";
import { joinFacts } from "../text/format";

export function LiveAgents({ navigate }: { navigate: Navigate }) {
  return (
    <section aria-label="Live agents">
      <h3>Live agents</h3>
      <Loaded query={useQuery(agentsQuery)} what="the agents">
        {(agents) =>
          agents.length === 0 ? (
            <p className="dim">Nothing is at work now.</p>
          ) : (
            <ul className="boxed">
              {agents.map((agent) => (
                <Agent key={agent.pod ?? agent.pid} agent={agent} navigate={navigate} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </section>
  );
}

function Agent({ agent, navigate }: { agent: LiveAgent; navigate: Navigate }) {
  const { piece_id, piece, task, label, pid, pod, started_at, stage, stalled } = agent;
  const open = () =>
    navigate({ view: "piece", piece: piece_id, agent: task ? { task } : undefined });
  return (
    <li className="row">
      <StateIcon state="running" />
      <Button variant="link" className="subject" title={agent.repo} onClick={open}>
        <span className="clip">{task ? `${piece} / ${task}` : piece}</span>
      </Button>
      <span className="dim clip">{joinFacts(label, stage)}</span>
      {stalled && <Chip tone="wait">Silent</Chip>}
      <small className="dim end figures">
        {started_at && (
          <>
            <Elapsed over={[{ started_at, ended_at: null }]} /> ·{" "}
          </>
        )}
        {pod ?? `pid ${pid}`}
      </small>
    </li>
  );
}
