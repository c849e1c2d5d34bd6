import { useMutation, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { RefusalBanner, TextWithCode } from "../components/Banner";
import { call } from "../shell";

export function StartAtLogin() {
  const id = useId();
  const stored = useQuery({
    queryKey: ["service"],
    queryFn: () => call("SetUpService", { install: null }),
    gcTime: 0,
  });
  const change = useMutation({
    mutationFn: (install: boolean) => call("SetUpService", { install }).finally(stored.refetch),
  });
  return (
    <div className="field setting">
      <div className="row">
        <input
          id={id}
          type="checkbox"
          checked={stored.data?.installed ?? false}
          disabled={!stored.data}
          onChange={(event) => change.mutate(event.target.checked)}
        />
        <label htmlFor={id}>Start the engine at login</label>
      </div>
      <small className="dim">
        Work then goes on after a reboot, with no window open. This takes effect at once.
      </small>
      {stored.data?.warning && (
        <small className="wait">
          <TextWithCode text={stored.data.warning} />
        </small>
      )}
      <RefusalBanner error={change.error ?? stored.error} />
    </div>
  );
}
