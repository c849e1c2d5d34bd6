// The desktop app, through Tauri.

import { type CloseAction, commands, events, type MenuCommand } from "./bindings";
import type { Platform } from "./platform";

const stoppable = (listening: Promise<() => void>) => () => void listening.then((stop) => stop());

export const desktopPlatform: Platform = {
  ...commands,

  async watchEngine(onConnection, onChanges) {
    let hasEvent = false;
    await Promise.all([
      events.changes.listen((event) => onChanges(event.payload)),
      events.connectionChange.listen((event) => {
        hasEvent = true;
        onConnection(event.payload);
      }),
    ]);
    const current = await commands.getConnection();
    if (!hasEvent) onConnection(current);
  },

  async saveTranscript(source, filter, name) {
    const to = await commands.pickDestination("Export the transcript", name);
    if (to !== null) await commands.call({ ExportTranscript: { source, filter, to } });
    return to;
  },

  onFileDrop: (handler) =>
    stoppable(
      // biome-ignore lint/style/noRestrictedImports: this is the one place that may
      import("@tauri-apps/api/webview").then(({ getCurrentWebview }) =>
        getCurrentWebview().onDragDropEvent(({ payload }) => {
          const path = payload.type === "drop" && payload.paths[0];
          if (path) handler({ type: "drop", path: Promise.resolve(path) });
          else handler({ type: ["enter", "over"].includes(payload.type) ? "over" : "leave" });
        }),
      ),
    ),
};

/** What a browser cannot do. */
export const desktopOnly = {
  pickFolder: commands.pickFolder,
  openInEditor: commands.openInEditor,
  openInTerminal: commands.openInTerminal,
  finishClosing: commands.finishClosing,

  onMenuCommand: (handler: (command: MenuCommand) => void) =>
    stoppable(events.menuCommand.listen(({ payload }) => handler(payload))),

  /** Fires the first time that the window is closed. It stays open until `finishClosing` is called. */
  onCloseRequested: (handler: (how: CloseAction) => void) =>
    stoppable(events.closeAction.listen(({ payload }) => handler(payload))),
};
