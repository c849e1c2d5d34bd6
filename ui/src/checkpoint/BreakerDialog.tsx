import { useQuery } from "@tanstack/react-query";
import type { AgentRoute } from "../app/route";
import { Banner } from "../components/Banner";
import { FormDialog } from "../components/FormDialog";
import { Loaded } from "../components/Loaded";
import { Chip } from "../components/State";
import type { PieceDialogProps } from "../dialogs/props";
import { pieceKey } from "../engine/queries";
import { type Analysis, call } from "../shell";
import { TaskLines } from "./TaskLines";

const MAX_CLUSTERS = 20;

type Props = PieceDialogProps & { openAgent: (route: AgentRoute) => void };

export function BreakerDialog({ piece, onClose, openAgent }: Props) {
  const analysis = useQuery({
    queryKey: [...pieceKey(piece.id), "analysis"],
    queryFn: () => call("Analyze", { piece: piece.id }),
    gcTime: 0,
  });
  const open = (route: AgentRoute) => {
    onClose();
    openAgent(route);
  };
  return (
    <FormDialog
      title="Circuit Breaker"
      text="It stops a piece that keeps meeting one root cause. Resuming acknowledges the evidence, so only new evidence trips it again."
      onClose={onClose}
    >
      <Loaded query={analysis} what="the standing">
        {(loaded) => <BreakerStatus analysis={loaded} open={open} />}
      </Loaded>
    </FormDialog>
  );
}

function BreakerStatus({ analysis, open }: { analysis: Analysis; open: Props["openAgent"] }) {
  const { enabled, patterns, clusters } = analysis;
  return (
    <>
      {!enabled && (
        <Banner tone="dim" title="The breaker is off for this piece">
          Evidence is still kept. Turn it on in Flow Configuration, under Checkpoints.
        </Banner>
      )}
      <div className="boxed breaker">
        {clusters.length === 0 && <p className="dim">No anomaly or failure has counted so far.</p>}
        {clusters.slice(0, MAX_CLUSTERS).map((cluster) => (
          <section key={`${cluster.pattern}/${cluster.key}`} aria-label={cluster.label}>
            <div className="row">
              <b className="grow">{cluster.label}</b>
              <Chip tone={cluster.tripped ? "bad" : "dim"}>
                {cluster.tripped ? "Tripped" : `${cluster.count} of ${cluster.threshold}`}
              </Chip>
            </div>
            <p className="dim">
              <code>{cluster.pattern}</code> points to {cluster.points_to}.
            </p>
            <TaskLines
              lines={cluster.evidence}
              open={({ task, attempt }) => open({ task, attempt: attempt ?? undefined })}
            />
          </section>
        ))}
        {clusters.length > MAX_CLUSTERS && (
          <p className="dim">and {clusters.length - MAX_CLUSTERS} more, further from tripping</p>
        )}
      </div>
      <dl className="facts">
        {patterns.map(({ pattern, label, count, threshold }) => (
          <div key={pattern}>
            <dt>{label}</dt>
            <dd className="figures">{`${count} of ${threshold}`}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}
