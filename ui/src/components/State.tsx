import {
  Check,
  Circle,
  CircleDashed,
  CircleSlash,
  Clock,
  Diamond,
  Eye,
  type LucideIcon,
  Pause,
  Square,
  Triangle,
} from "lucide-react";
import type { ReactNode } from "react";
import type { Level, PieceState, TaskState } from "../shell";

export type Tone = "go" | "ok" | "bad" | "wait" | "dim";
type State = TaskState | PieceState;

// Each state has a shape of its own, so that colour is never the only sign.
const STYLES: Record<State, { icon: LucideIcon; tone: Tone; solid?: true }> = {
  draft: { icon: CircleDashed, tone: "dim" },
  pending: { icon: Circle, tone: "dim" },
  running: { icon: Circle, tone: "go", solid: true },
  reviewing: { icon: Eye, tone: "go" },
  checkpoint: { icon: Diamond, tone: "wait", solid: true },
  landing: { icon: Circle, tone: "go", solid: true },
  waiting: { icon: Clock, tone: "wait" },
  paused: { icon: Pause, tone: "wait", solid: true },
  failed: { icon: Triangle, tone: "bad", solid: true },
  halted: { icon: Triangle, tone: "bad", solid: true },
  blocked: { icon: Diamond, tone: "wait", solid: true },
  stopped: { icon: Square, tone: "dim", solid: true },
  skipped: { icon: CircleSlash, tone: "dim" },
  done: { icon: Check, tone: "ok" },
  review: { icon: Check, tone: "ok" },
};

export const toneOf = (state: State) => STYLES[state].tone;

export function StateIcon({ state, label = state }: { state: State; label?: string }) {
  const { icon: Icon, tone, solid } = STYLES[state];
  return (
    <span className={`state-icon ${tone}`} role="img" aria-label={label}>
      <Icon size={solid ? 11 : 13} strokeWidth={2.5} fill={solid ? "currentColor" : "none"} />
    </span>
  );
}

const LEVEL_STYLES: Record<Level, State> = {
  info: "pending",
  success: "done",
  warning: "blocked",
  error: "failed",
};

export function LevelIcon({ level }: { level: Level }) {
  return <StateIcon state={LEVEL_STYLES[level]} label={level} />;
}

export function Chip({ tone, children }: { tone: Tone; children: ReactNode }) {
  return <span className={`chip ${tone}`}>{children}</span>;
}

export function ScriptedChip() {
  return (
    <span
      className="chip dim"
      title="A script plays the agent. No model runs and nothing is spent."
    >
      Scripted sample
    </span>
  );
}
