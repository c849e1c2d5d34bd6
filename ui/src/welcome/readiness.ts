import { queryOptions } from "@tanstack/react-query";
import { SLOW } from "../engine/queries";
import { call, type ProjectId } from "../shell";

export const readinessQuery = (project: ProjectId | null) =>
  queryOptions({
    queryKey: ["readiness", project],
    queryFn: () => call("GetReadiness", { project }),
    ...SLOW,
  });
