import { useQuery } from "@tanstack/react-query";
import { profilesQuery } from "../engine/queries";
import type { Agent } from "../shell";

/** The options of a select that chooses an agent. `current` is listed even if it is no profile now. */
export function AgentOptions({ current }: { current?: Agent | null }) {
  const profiles = useQuery(profilesQuery).data ?? [];
  const isUnlisted = current && !profiles.some(({ agent }) => agent === current);
  return [...profiles, ...(isUnlisted ? [{ agent: current, label: current }] : [])].map(
    ({ agent, label }) => (
      <option key={agent} value={agent}>
        {label}
      </option>
    ),
  );
}
