import { queryOptions } from "@tanstack/react-query";
import { SLOW } from "../engine/queries";
import { type ProjectId, shell } from "../shell";

export const readinessQuery = (project: ProjectId | null) =>
  queryOptions({
    queryKey: ["readiness", project],
    queryFn: () => shell.getReadiness({ project }),
    ...SLOW,
  });
