import type { Layer, Value } from "../shell";

const COMMANDS = [
  { key: "setup", label: "Setup", help: "Prepares each new worktree." },
  { key: "gate", label: "Gate", help: "Work lands only if it passes." },
] as const;

// The field grows with its command, so that the user can read all of it before it runs.
const ROW_CHARACTERS = 32;
const MAX_ROWS = 8;

type Props = {
  flow: Record<string, Value | null>;
  suggested: Partial<Record<"setup" | "gate", { command: string; source: string } | null>>;
  set: (changed: Layer) => void;
};

export const gateLabel = ({ gate }: Props["flow"]) =>
  String(gate ?? "").trim() ? `Gate: ${gate}` : "No gate: work lands unchecked";

/** The fields for a piece's setup and gate, so that the user sees both before they first run. */
export function CommandFields({ flow, suggested, set }: Props) {
  return (
    <div className="halves">
      {COMMANDS.map(({ key, label, help }) => {
        const [value, suggestion] = [String(flow[key] ?? ""), suggested[key]];
        return (
          <label key={key} className="field">
            <span>{label}</span>
            <textarea
              className="mono"
              rows={Math.min(Math.ceil(value.length / ROW_CHARACTERS) || 1, MAX_ROWS)}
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
