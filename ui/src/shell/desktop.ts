// What the desktop app does by itself, without the engine: pickers, links, the menu and closing.

import { type CloseAction, commands, events, type MenuCommand } from "./bindings";

/** The desktop shell's own commands. Each rejects with a `Refusal`. */
export const desktop: Omit<typeof commands, "call" | "getConnection"> = commands;

type FileDrop = { type: "over" } | { type: "leave" } | { type: "drop"; paths: string[] };

/** Listens for files that are dragged onto the window. Returns a function that stops listening. */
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

/**
 * Fires the first time that the window is closed. The window stays open until
 * `desktop.finishClosing` is called.
 */
export const onCloseRequested = (handler: (how: CloseAction) => void) =>
  stoppable(events.closeAction.listen(({ payload }) => handler(payload)));

const stoppable = (listening: Promise<() => void>) => () => void listening.then((stop) => stop());
