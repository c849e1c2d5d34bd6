// The UI's only way out of the web view. Nothing outside this folder imports Tauri or the bindings.

import type { Refusal, Signatures } from "./bindings";
import { browserPlatform } from "./browser";
import { desktopOnly, desktopPlatform } from "./desktop";

export type * from "./bindings";
export {
  ACTION_LABELS,
  EVENTS_PER_PAGE,
  MENU_COMMANDS,
  POLICY_LABELS,
} from "./bindings";
export type { Connection } from "./platform";
export { openSession, ownSessionId, takeFromLink } from "./session";

/** Null in a browser. */
export const desktop = "isTauri" in globalThis ? desktopOnly : null;
export const platform = desktop ? desktopPlatform : browserPlatform;

type Name = keyof Signatures;
type Fields<N extends Name> = Signatures[N][0] extends null ? [] : [Signatures[N][0]];
type Reply<N extends Name> = Signatures[N][1];

/** Sends a request to the engine, and resolves to its reply or rejects with a `Refusal`. */
export const call = <N extends Name>(name: N, ...[fields]: Fields<N>) =>
  platform.call({ [name]: fields ?? null }) as Promise<Reply<N>>;

export function asRefusal(error: unknown): Refusal {
  if (typeof error === "object" && error !== null && "code" in error && "hint" in error) {
    return error as Refusal;
  }
  const message = error instanceof Error ? error.message : String(error);
  return { code: "internal", message, hint: "Try again.", line: null };
}
