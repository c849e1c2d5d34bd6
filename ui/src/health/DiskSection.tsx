import { type UseQueryResult, useMutation } from "@tanstack/react-query";
import { type Ref, useState } from "react";
import { Banner, RefusalBanner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Confirm } from "../components/Confirm";
import { Loaded } from "../components/Loaded";
import { type Cleaned, call, type DiskUse, type WorktreeUse } from "../shell";
import { bytes, count } from "../text/format";
import { recheck } from "./useHealth";

type Choice = { chosen: string[]; choose: (paths: string[]) => void };
type Props = Choice & { ref: Ref<HTMLElement>; disk: UseQueryResult<DiskUse> };

const HOLDINGS = [
  ["transcript_bytes", "Transcripts", "until their piece is deleted"],
  ["snapshot_bytes", "Snapshots", "in the repositories, until 30 days after a merge or a purge"],
  ["large_file_bytes", "Large files", "kept out of snapshots, until a purge"],
  ["cache_bytes", "Caches", "packages that tasks have downloaded"],
  ["other_bytes", "The rest", "the database, backups, logs, programs and spare worktrees"],
] as const;

const total = (worktrees: WorktreeUse[]) =>
  bytes(worktrees.reduce((sum, worktree) => sum + worktree.bytes, 0));

const owner = ({ piece, task, path }: WorktreeUse) =>
  [piece, task].filter(Boolean).join(" / ") || path;

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

export function DiskSection({ ref, disk, chosen, choose }: Props) {
  const [asking, setAsking] = useState(false);
  const toRemove = disk.data?.worktrees.filter((one) => one.removable && chosen.includes(one.path));
  const clean = useMutation({
    mutationFn: (paths: string[]) => call("Clean", { paths }),
    onSettled: () => {
      choose([]);
      return Promise.all([disk.refetch(), recheck()]);
    },
  });
  return (
    <section ref={ref} aria-label="Disk use" tabIndex={-1}>
      <h3>Disk use</h3>
      <Loaded query={disk} what="the disk use">
        {({ worktrees, free_bytes, ...sizes }) => (
          <>
            {worktrees.length > 0 && (
              <Worktrees worktrees={worktrees} chosen={chosen} choose={choose} />
            )}
            <div className="row">
              <span className="dim grow">
                {worktrees.length === 0
                  ? "No worktrees"
                  : `${total(worktrees)} in ${count(worktrees.length, "worktree")}`}
                {` · ${bytes(free_bytes)} free`}
              </span>
              {worktrees.some((one) => one.removable) && (
                <>
                  <Button onClick={() => choose(worktrees.map(({ path }) => path))}>
                    Choose All
                  </Button>
                  <Button
                    disabled={!toRemove?.length || clean.isPending}
                    onClick={() => setAsking(true)}
                  >
                    {clean.isPending ? "Cleaning…" : "Clean"}
                  </Button>
                </>
              )}
            </div>
            <div className="boxed">
              {HOLDINGS.map(([key, name, note]) => (
                <div key={key} className="row">
                  <span className="whole">{name}</span>
                  <span className="dim clip">{note}</span>
                  <small className="dim end figures">{bytes(sizes[key])}</small>
                </div>
              ))}
            </div>
          </>
        )}
      </Loaded>
      {(clean.isError || clean.isSuccess) && (
        <div ref={reveal} className="cleaned">
          {clean.data ? <Outcome cleaned={clean.data} /> : <RefusalBanner error={clean.error} />}
        </div>
      )}
      {asking && toRemove && (
        <Confirm
          onClose={() => setAsking(false)}
          confirmation={{
            title: `Clean ${count(toRemove.length, "Worktree")}?`,
            text: `This frees ${total(toRemove)}.`,
            goes: "These worktrees, with any files in them that git ignores.",
            stays: "All work that has not landed, in a snapshot that Recover brings back.",
            affected: toRemove.map(owner),
            confirm: "Snapshot and Remove",
            onConfirm: () => clean.mutate(toRemove.map(({ path }) => path)),
          }}
        />
      )}
    </section>
  );
}

function Worktrees({ worktrees, chosen, choose }: Choice & { worktrees: WorktreeUse[] }) {
  const toggle = (path: string) =>
    choose(chosen.includes(path) ? chosen.filter((other) => other !== path) : [...chosen, path]);
  return (
    <div className="boxed">
      {worktrees.map((worktree) => (
        <label key={worktree.path} className="row" title={worktree.path}>
          <input
            type="checkbox"
            disabled={!worktree.removable}
            checked={worktree.removable && chosen.includes(worktree.path)}
            onChange={() => toggle(worktree.path)}
          />
          <span className="clip">{owner(worktree)}</span>
          <span className="dim whole">{worktree.note}</span>
          <small className="dim end figures">{bytes(worktree.bytes)}</small>
        </label>
      ))}
    </div>
  );
}

function Outcome({ cleaned }: { cleaned: Cleaned[] }) {
  const removed = cleaned.filter(({ kept }) => kept === null).length;
  return (
    <Banner
      tone={removed === cleaned.length ? "ok" : "wait"}
      title={`${count(removed, "worktree")} removed`}
    >
      {cleaned.map(({ path, snapshot, kept }) => {
        const text = kept ? `\`${path}\` is kept. ${kept}` : `Work is saved in \`${snapshot}\``;
        return (
          (kept ?? snapshot) && (
            <p key={path}>
              <TextWithCode text={text} />
            </p>
          )
        );
      })}
    </Banner>
  );
}
