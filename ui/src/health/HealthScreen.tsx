import { useMutation, useQuery } from "@tanstack/react-query";
import { useRef, useState } from "react";
import type { Navigate } from "../app/route";
import { Banner, RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { Loaded } from "../components/Loaded";
import { useConnection } from "../engine/feed";
import { diskQuery, healthQuery, queryClient } from "../engine/queries";
import { type Finding, platform } from "../shell";
import { Checks } from "./Checks";
import { DiskSection } from "./DiskSection";
import { FindingRow, keyOf, type Remedies } from "./FindingRow";
import { LiveAgents } from "./LiveAgents";
import { Trial } from "./Trial";
import "./health.css";

const MAX_FINDINGS = 200;

export function HealthScreen({ navigate }: { navigate: Navigate }) {
  const connected = useConnection().state === "connected";
  const health = useQuery(healthQuery);
  const disk = useQuery({ ...diskQuery, enabled: connected });
  const diskSection = useRef<HTMLElement>(null);
  const [chosen, choose] = useState<string[]>([]);
  /** Fixed findings are kept here, since the next check no longer reports them. */
  const [fixed, setFixed] = useState<Finding[]>([]);
  const fix = useMutation({
    mutationFn: () => platform.getHealth(true),
    onSuccess: async (repaired) => {
      setFixed([...repaired.findings.filter((finding) => finding.fixed), ...fixed]);
      await queryClient.cancelQueries(healthQuery);
      queryClient.setQueryData(healthQuery.queryKey, repaired);
    },
  });
  const remedies: Remedies = {
    connected,
    fixing: fix.isPending,
    fix: () => fix.mutate(),
    clean: ({ piece, task, path }) => {
      const named = disk.data?.worktrees.filter((one) =>
        task === null ? one.path === path : one.piece === piece && one.task === task,
      );
      choose(named?.map((one) => one.path) ?? []);
      diskSection.current?.focus();
    },
  };
  const checkAgain = () => Promise.all([health.refetch(), connected && disk.refetch()]);
  return (
    <div className="screen untabbed">
      <header className="row">
        <h1>Health</h1>
        <span className="dim clip">The machine, and every piece of every project</span>
        <Button className="end" disabled={health.isFetching} onClick={checkAgain}>
          {health.isFetching ? "Checking…" : "Check Again"}
        </Button>
      </header>
      <div className="scroller">
        <div className="page health">
          <RefusalBanner error={fix.error ?? (health.data && health.error)} />
          <Loaded query={health} what="the checks">
            {({ checks, findings }) => (
              <>
                <Findings
                  findings={[...findings, ...fixed]}
                  remedies={remedies}
                  navigate={navigate}
                />
                <section aria-label="This machine">
                  <h3>This machine</h3>
                  <Checks checks={checks} />
                </section>
              </>
            )}
          </Loaded>
          {connected ? (
            <>
              <section aria-label="Trial">
                <h3>Will tonight work?</h3>
                <Trial />
              </section>
              <LiveAgents navigate={navigate} />
              <DiskSection ref={diskSection} disk={disk} chosen={chosen} choose={choose} />
            </>
          ) : (
            <p className="dim">Live agents and disk use show here once the engine runs.</p>
          )}
        </div>
      </div>
    </div>
  );
}

type FindingsProps = { findings: Finding[]; remedies: Remedies; navigate: Navigate };

function Findings({ findings, remedies, navigate }: FindingsProps) {
  const distinct = [...new Map(findings.map((finding) => [keyOf(finding), finding]))];
  if (distinct.length === 0) {
    return (
      <Banner tone="ok" title="Nothing was found">
        No worktree or process is astray, and no piece is stuck.
      </Banner>
    );
  }
  return (
    <section aria-label="Findings">
      <h3>Findings ({distinct.length})</h3>
      <ul className="boxed">
        {distinct.slice(0, MAX_FINDINGS).map(([key, finding]) => (
          <FindingRow key={key} finding={finding} remedies={remedies} navigate={navigate} />
        ))}
        {distinct.length > MAX_FINDINGS && (
          <li className="dim">
            and {distinct.length - MAX_FINDINGS} more, which <code>reprise doctor</code> lists
          </li>
        )}
      </ul>
    </section>
  );
}
