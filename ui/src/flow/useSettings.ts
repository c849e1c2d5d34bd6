import { useMutation, useQuery } from "@tanstack/react-query";
import { refreshEverything } from "../engine/feed";
import { settingsQuery } from "../engine/queries";
import { call, type SettingsOf } from "../shell";
import { allowed, changesOf, type Edits, fieldsOf, type SetValue } from "./edits";

const queryOf = (of: SettingsOf) => ({
  queryKey: of.scope === "piece" ? [...settingsQuery(of.id).queryKey] : ["settings", of],
  queryFn: () => call("Configure", { of, changes: [] }),
  refetchOnMount: "always" as const,
  gcTime: 0,
});

/**
 * Returns one scope's settings with the edits in `typed` applied, and a mutation that saves them.
 */
export function useSettings(of: SettingsOf, typed: Edits, setTyped: (edits: Edits) => void) {
  const query = useQuery(queryOf(of));
  const edits = query.data ? allowed(typed, query.data) : {};
  const changes = changesOf(edits);
  const save = useMutation({
    mutationFn: () => call("Configure", { of, changes }),
    onSuccess: () => refreshEverything().then(() => setTyped({})),
  });
  let latest = typed;
  const set: SetValue = (key, value) => {
    save.reset();
    // One press may set several keys before the next render.
    latest = { ...latest, [key]: value };
    setTyped(latest);
  };
  const fields = query.data ? fieldsOf(query.data, edits, of.scope) : [];
  return { query, fields, changes, set, save };
}
