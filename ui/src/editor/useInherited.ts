import { useQuery } from "@tanstack/react-query";
import { call, type Layer, type ProjectId, type Value } from "../shell";
import { readinessQuery } from "../welcome/readiness";

/** What a new piece of this project would start with, before the user changes anything. */
export function useInherited(project: ProjectId) {
  const readiness = useQuery(readinessQuery(project));
  const configured = useQuery({
    queryKey: ["project", project, "inherited"],
    queryFn: () => call("Configure", { of: { scope: "project", id: project }, changes: [] }),
    gcTime: 0,
  });
  const settings: Record<string, Value | null> = Object.fromEntries(
    (configured.data?.settings ?? []).map(({ key, value }) => [key, value]),
  );
  const { setup, gate } = readiness.data ?? {};
  const suggested: Layer = {
    ...(setup && { setup: setup.command }),
    ...(gate && { gate: gate.command }),
  };
  const isPending = readiness.isPending || configured.isPending;
  return { settings, suggested, readiness: readiness.data, isPending };
}
