import { Dialog } from "@base-ui/react/dialog";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { Banner, RefusalBanner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Command } from "../components/Command";
import { Modal } from "../components/Modal";
import { usePieceContext } from "../piece/context";
import { call, type PieceId, type TryView } from "../shell";

const POLL_MS = 400;

export function TryDialog({ onClose }: { onClose: () => void }) {
  const { piece, configure } = usePieceContext();
  const { data: view, refetch } = useQuery({
    queryKey: ["try", piece.id],
    queryFn: () => call("GetTry", { piece: piece.id, after: null }),
    refetchInterval: POLL_MS,
    gcTime: 0,
  });
  const start = useMutation({ mutationFn: () => setUpAndStart(piece.id).finally(refetch) });
  const stop = useMutation({
    mutationFn: () => call("StopTry", { piece: piece.id }).finally(refetch),
  });
  const { mutate } = start;
  useEffect(() => mutate(), [mutate]);
  const output = useRef<HTMLElement>(null);
  const end = view?.output_end;
  useEffect(() => {
    if (end) output.current?.scrollTo({ top: output.current.scrollHeight });
  }, [end]);

  const isLive = view?.stage === "setting_up" || view?.stage === "running";
  const shown = isLive || !start.isPending ? view : undefined;
  return (
    <Modal className="confirm form-dialog try-dialog" onClose={onClose}>
      <Dialog.Title>Try It</Dialog.Title>
      <Dialog.Description className="dim" aria-live="polite">
        <TextWithCode text={shown ? describe(shown) : "Making a worktree at the piece's tip…"} />
      </Dialog.Description>
      {shown?.commit && <Command text={shown.folder} />}
      {start.data && (
        <Banner tone="dim" title="Your edits in the earlier worktree are kept">
          <code>{start.data}</code>
        </Banner>
      )}
      {shown?.output && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <section className="command try-output" aria-label="Output" tabIndex={0} ref={output}>
          <pre>{shown.output}</pre>
        </section>
      )}
      <RefusalBanner error={start.error ?? stop.error} />
      <div className="row">
        {shown && !shown.command && (
          <Button
            variant="link"
            onClick={() => {
              onClose();
              configure("try_command");
            }}
          >
            Set a Command
          </Button>
        )}
        <Button className="end" onClick={onClose}>
          Close
        </Button>
        {isLive && (
          <Button disabled={stop.isPending} onClick={() => stop.mutate()}>
            Stop
          </Button>
        )}
        {shown && !isLive && shown.stage !== "ready" && (
          <Button variant="lead" onClick={() => mutate()}>
            Start Again
          </Button>
        )}
      </div>
    </Modal>
  );
}

/** Resolves to the snapshot of the edits in an earlier worktree, if there were any. */
async function setUpAndStart(piece: PieceId): Promise<string | null> {
  const first = await call("TryPiece", { piece });
  let view = first;
  while (view.stage === "setting_up") {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    view = await call("GetTry", { piece, after: view.output_end });
  }
  if (view.stage === "ready") await call("TryPiece", { piece });
  return first.kept;
}

function describe({ stage, command, problem }: TryView): string {
  switch (stage) {
    case "unprepared":
      return problem ?? "It is not set up.";
    case "setting_up":
      return "Setup is running in this worktree at the piece's tip.";
    case "ready":
      return "This worktree is at the piece's tip, and is set up. Nothing in it holds up a landing.";
    case "running":
      return `\`${command}\` is running, and goes on if you close this.`;
    case "ended":
      return problem ?? `\`${command}\` has ended.`;
  }
}
