import { Chip, LevelIcon } from "../components/State";
import { useConnection } from "../engine/feed";
import type { Overview } from "../shell";
import { count } from "../text/format";
import { healthSummary } from "./summary";
import { useWatchedHealth } from "./useHealth";

export function HealthMark({ overview }: { overview: Overview | undefined }) {
  const health = useWatchedHealth(overview);
  // Without the server nothing is known of its health.
  if (useConnection().state === "offline") return null;
  if (health.isError) return <LevelIcon level="error" />;
  if (!health.data) return null;
  const { level, open } = healthSummary(health.data);
  if (open === 0) return <LevelIcon level={level} />;
  return (
    <span role="img" aria-label={count(open, "finding")}>
      <Chip tone={level === "error" ? "bad" : "wait"}>{open}</Chip>
    </span>
  );
}
