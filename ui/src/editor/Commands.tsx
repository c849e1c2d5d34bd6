import type { Layer, Value } from "../shell";

const COMMANDS = [
  { key: "setup", label: "Setup", help: "Prepares each new worktree." },
  { key: "gate", label: "Gate", help: "Work lands only if it passes." },
] as const;

type Props = {
  flow: Record<string, Value | null>;
  suggested: Partial<Record<"setup" | "gate", { command: string; source: string } | null>>;
  set: (changed: Layer) => void;
};

/** The two shell commands of a piece, in sight before they first run. */
export function Commands({ flow, suggested, set }: Props) {
  return (
    <div className="halves">
      {COMMANDS.map(({ key, label, help }) => {
        const [value, suggestion] = [String(flow[key] ?? ""), suggested[key]];
        return (
          <label key={key} className="field">
            <span>{label}</span>
            <input
              className="mono"
              placeholder="None"
              spellCheck={false}
              value={value}
              onChange={(event) => set({ [key]: event.target.value })}
            />
            <small className="dim">
              {help} {suggestion?.command === value && `Suggested from ${suggestion.source}.`}
            </small>
          </label>
        );
      })}
    </div>
  );
}
