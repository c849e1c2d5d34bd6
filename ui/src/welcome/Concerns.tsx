import { useQuery } from "@tanstack/react-query";
import { Banner, RefusalBanner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import type { ProjectId } from "../shell";
import { readinessQuery } from "./readiness";

/** Shows what would keep a piece from starting in this project, or cause trouble later. */
export function Concerns({ project }: { project: ProjectId }) {
  const { data, error, isFetching, refetch } = useQuery(readinessQuery(project));
  const again = (
    <Button disabled={isFetching} onClick={() => refetch()}>
      Check Again
    </Button>
  );
  const faults = data?.checks.filter(({ level }) => level === "error" || level === "warning") ?? [];
  return (
    <div className="banners">
      <RefusalBanner error={error} actions={again} />
      {faults.map(({ name, level, detail }) => (
        <Banner key={name} tone={level === "error" ? "bad" : "wait"} title={name} actions={again}>
          <TextWithCode text={detail} />
        </Banner>
      ))}
      {data?.concerns.map(({ level, cause, fix }) => (
        <Banner
          key={cause}
          tone={level === "error" ? "bad" : "wait"}
          title={<TextWithCode text={cause} />}
          actions={again}
        >
          <TextWithCode text={fix} />
        </Banner>
      ))}
    </div>
  );
}
