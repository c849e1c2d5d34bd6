// The one way out of the web view. Nothing else imports Tauri or the generated bindings.

import {
  type Change,
  type Connection,
  commands,
  events,
  type Leaving,
  type MenuCommand,
  type Refusal,
} from "./bindings";

export type * from "./bindings";
export {
  ACTION_LABELS,
  EVENTS_PER_PAGE,
  MENU_COMMANDS,
  POLICY_LABELS,
  PREVIEWED_KINDS,
} from "./bindings";

/** Each command rejects with a `Refusal`. */
export const shell = commands;

export async function watchEngine(
  onConnection: (connection: Connection) => void,
  onChanges: (changes: Change[]) => void,
) {
  let heard = false;
  await Promise.all([
    events.changes.listen((event) => onChanges(event.payload)),
    events.connection.listen((event) => {
      heard = true;
      onConnection(event.payload);
    }),
  ]);
  const current = await commands.getConnection();
  if (!heard) onConnection(current);
}

type FileDrop = { type: "over" } | { type: "leave" } | { type: "drop"; paths: string[] };

/** Files that are dragged onto the window. Returns the way to stop listening. */
export function onFileDrop(handler: (event: FileDrop) => void): () => void {
  return stoppable(
    // biome-ignore lint/style/noRestrictedImports: this is the one place that may
    import("@tauri-apps/api/webview").then(({ getCurrentWebview }) =>
      getCurrentWebview().onDragDropEvent(({ payload }) =>
        handler(payload.type === "enter" ? { type: "over" } : payload),
      ),
    ),
  );
}

export const onMenuCommand = (handler: (command: MenuCommand) => void) =>
  stoppable(events.menuCommand.listen(({ payload }) => handler(payload)));

/** The first time that the window is closed. It stays open until `shell.leave`. */
export const onLeaving = (handler: (how: Leaving) => void) =>
  stoppable(events.leaving.listen(({ payload }) => handler(payload)));

const stoppable = (listening: Promise<() => void>) => () => void listening.then((stop) => stop());

export function asRefusal(error: unknown): Refusal {
  if (typeof error === "object" && error !== null && "code" in error && "hint" in error) {
    return error as Refusal;
  }
  const message = error instanceof Error ? error.message : String(error);
  return { code: "internal", message, hint: "Try again.", line: null };
}
