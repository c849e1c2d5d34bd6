// The UI's only way out of the web view. Nothing outside this folder imports Tauri or the bindings.

import type { Refusal } from "./bindings";

export type * from "./bindings";
export {
  ACTION_LABELS,
  EVENTS_PER_PAGE,
  MENU_COMMANDS,
  POLICY_LABELS,
} from "./bindings";
export * from "./desktop";
export * from "./transport";

export function asRefusal(error: unknown): Refusal {
  if (typeof error === "object" && error !== null && "code" in error && "hint" in error) {
    return error as Refusal;
  }
  const message = error instanceof Error ? error.message : String(error);
  return { code: "internal", message, hint: "Try again.", line: null };
}
