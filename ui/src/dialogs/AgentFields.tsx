import { AgentOptions } from "../components/AgentOptions";
import { Select } from "../components/Dropdown";
import type { Agent } from "../shell";

export type AgentAndModel = { agent: Agent | null; model: string };

type Props = {
  value: AgentAndModel;
  onChange: (value: AgentAndModel) => void;
  lastModel?: string | null;
};

export function AgentFields({ value, onChange, lastModel }: Props) {
  return (
    <div className="row">
      <Select
        aria-label="Agent"
        value={value.agent ?? ""}
        onChange={(event) => onChange({ ...value, agent: event.target.value })}
      >
        <AgentOptions current={value.agent} />
      </Select>
      <input
        aria-label="Model"
        placeholder={
          lastModel ? `Model. Last time: ${lastModel}` : "Model, or the CLI's own choice"
        }
        spellCheck={false}
        value={value.model}
        onChange={(event) => onChange({ ...value, model: event.target.value })}
      />
    </div>
  );
}
