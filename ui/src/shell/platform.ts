// What the UI needs of the place that it runs in: the desktop app, or a browser at `reprise serve`.

import type {
  Change,
  EngineConnection,
  Filter,
  Health,
  PieceId,
  TranscriptSource,
} from "./bindings";

/** A browser is `offline` when it cannot reach the server. `since` is when it last heard from it. */
export type Connection = EngineConnection | { state: "offline"; since: string };

export type FileDrop =
  { type: "over" } | { type: "leave" } | { type: "drop"; path: Promise<string> };

/** Each promise rejects with a `Refusal`. A path is one on the engine's machine. */
export type Platform = {
  call(request: unknown): Promise<unknown>;
  /** Subscribes to the engine's changes and to the connection's state, starting with the current one. */
  watchEngine(
    onConnection: (connection: Connection) => void,
    onChanges: (changes: Change[]) => void,
  ): Promise<void>;
  getHealth(fix: boolean): Promise<Health>;
  /** Makes a typed path absolute. A relative one starts at `folder`, or else at the home folder. */
  resolvePath(path: string, folder: string | null): Promise<string>;
  openLink(url: string): Promise<unknown>;
  /** These three give null if the user cancels. */
  pickFile(title: string, folder: string | null): Promise<string | null>;
  savePieceFile(piece: PieceId, name: string): Promise<string | null>;
  saveTranscript(source: TranscriptSource, filter: Filter, name: string): Promise<string | null>;
  /** Listens for a file that is dragged onto the window. Returns a function that stops listening. */
  onFileDrop(handler: (event: FileDrop) => void): () => void;
};
