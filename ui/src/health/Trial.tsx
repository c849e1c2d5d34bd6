import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { AgentOptions } from "../components/AgentOptions";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { Select } from "../components/Dropdown";
import { call } from "../shell";
import { Checks } from "./Checks";

export function Trial() {
  const [agent, setAgent] = useState("");
  const trial = useMutation({ mutationFn: () => call("RunTrial", { agent: agent || null }) });
  return (
    <div className="trial">
      <p className="dim">
        One tiny task goes through the real agent, the sandbox and a gate, in a scratch repository.
        It takes a minute and a few cents.
      </p>
      <div className="row">
        <Select
          aria-label="Agent to try"
          value={agent}
          onChange={(event) => setAgent(event.target.value)}
        >
          <option value="">The default agent</option>
          <AgentOptions />
        </Select>
        <Button disabled={trial.isPending} onClick={() => trial.mutate()}>
          {trial.isPending ? "Running the Trial…" : "Run a Trial"}
        </Button>
      </div>
      <RefusalBanner error={trial.error} />
      <div role="status">{trial.data && <Checks checks={trial.data} />}</div>
    </div>
  );
}
