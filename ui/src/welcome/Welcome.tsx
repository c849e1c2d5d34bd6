import { useMutation, useQuery } from "@tanstack/react-query";
import icon from "../../../icons/icon.svg";
import type { Navigate } from "../app/route";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { Loaded } from "../components/Loaded";
import { PathForm } from "../components/PathForm";
import { ScriptedChip } from "../components/State";
import { refreshEverything } from "../engine/feed";
import { Checks } from "../health/Checks";
import { Trial } from "../health/Trial";
import { call, desktop, platform } from "../shell";
import { readinessQuery } from "./readiness";
import "./welcome.css";

export function Welcome({ navigate }: { navigate: Navigate }) {
  const open = useMutation({
    mutationFn: async (path: string) =>
      call("OpenProject", { path: await platform.resolvePath(path, null) }),
    onSuccess: async ({ id, pieces }) => {
      await refreshEverything();
      const piece = pieces.at(-1)?.id;
      navigate(piece === undefined ? { view: "editor", project: id } : { view: "piece", piece });
    },
  });
  const sample = useMutation({
    mutationFn: () => call("StartSample"),
    onSuccess: ({ id }) => navigate({ view: "piece", piece: id }),
  });
  const readiness = useQuery(readinessQuery(null));
  return (
    <div className="scroller welcome">
      <div>
        <img src={icon} alt="" width={44} height={44} />
        <h1>Start it in the evening and walk away</h1>
        <p className="dim">
          Reprise runs coding agents on a graph of tasks, keeps their work when they fail, and lands
          what passes your checks on a branch of its own.
        </p>
        <section className="panel">
          <h2>Open a repository</h2>
          <p className="dim">Tasks work in worktrees of their own, never in your checkout.</p>
          <PathForm
            label="Repository folder"
            placeholder="~/code/my-project"
            submit="Open"
            lead
            busy={open.isPending}
            pick={desktop?.pickFolder.bind(null, "Open a git repository")}
            onSubmit={open.mutate}
          />
          <RefusalBanner error={open.error} />
        </section>
        <section className="panel">
          <div className="row">
            <h2>Or see it work first</h2>
            <ScriptedChip />
          </div>
          <p className="dim">
            A script plays the agent in a scratch repository, and fails in three ways for you to put
            right. It needs no account and costs nothing.
          </p>
          <div>
            <Button disabled={sample.isPending} onClick={() => sample.mutate()}>
              Start the Sample Piece
            </Button>
          </div>
          <RefusalBanner error={sample.error} />
        </section>
        <section className="panel machine" aria-label="This machine">
          <div className="row">
            <h2>What is ready on this machine</h2>
            <Button
              variant="link"
              className="end"
              disabled={readiness.isFetching}
              onClick={() => readiness.refetch()}
            >
              {readiness.isFetching ? "Checking…" : "Check Again"}
            </Button>
          </div>
          <p className="dim">
            One agent CLI is enough. Reprise uses its login, and has no account.
          </p>
          <Loaded query={readiness} what="the checks">
            {({ checks }) => <Checks checks={checks} />}
          </Loaded>
        </section>
        <section className="panel" aria-label="Trial">
          <h2>Will tonight work?</h2>
          <Trial />
        </section>
      </div>
    </div>
  );
}
