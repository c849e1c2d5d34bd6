// Keeps a browser's feed from the server open, and notices when it has died.

import type { Change, EngineConnection } from "./bindings";
import type { Platform } from "./platform";
import { post } from "./session";

/** The server sends a line every 4 s. A network that drops a connection often says nothing. */
const SILENCE_MS = 10_000;
const RETRY_MS = 2_000;

type Line = null | { connection: EngineConnection } | { changes: Change[] };

export const watchServer: Platform["watchEngine"] = (onConnection, onChanges) =>
  new Promise((onFirstAnswer) => {
    let heardAt = new Date();
    const onLine = (line: Line) => {
      heardAt = new Date();
      if (line && "connection" in line) onConnection(line.connection);
      if (line && "changes" in line) onChanges(line.changes);
      onFirstAnswer();
    };
    const keepReading = async () => {
      for (;;) {
        while (document.hidden) await nextVisibilityChange();
        await readLines(onLine).catch(() => undefined);
        // A tab that was hidden is out of date until the next connection.
        onConnection({ state: "offline", since: heardAt.toISOString() });
        onFirstAnswer();
        if (!document.hidden) await new Promise((retry) => setTimeout(retry, RETRY_MS));
      }
    };
    void keepReading();
  });

const nextVisibilityChange = () =>
  new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));

/** A hidden tab gives up its connection, since a browser opens only six to one server. */
async function readLines(onLine: (line: Line) => void) {
  const connection = new AbortController();
  const { signal } = connection;
  const close = () => connection.abort();
  document.addEventListener("visibilitychange", close, { signal });
  let silence = setTimeout(close, SILENCE_MS);
  try {
    const { body } = await post("feed", null, signal);
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", read = await reader?.read(); read?.value; read = await reader?.read()) {
      clearTimeout(silence);
      silence = setTimeout(close, SILENCE_MS);
      const lines = (rest + read.value).split("\n");
      rest = lines.pop() ?? "";
      for (const line of lines) onLine(JSON.parse(line));
    }
  } finally {
    clearTimeout(silence);
    close();
  }
}
