// A browser at `reprise serve`. Files go up and down as bytes.

import type { Refusal } from "./bindings";
import type { Platform } from "./platform";
import { watchServer } from "./serverFeed";
import { post, postJson } from "./session";

const DOWNLOAD_START_MS = 60_000;

export const browserPlatform: Platform = {
  call: (request) => postJson("call", request),
  watchEngine: watchServer,
  getHealth: (fix) => postJson("health", fix),
  resolvePath: (path, folder) => postJson("path", [path, folder]),

  async openLink(url) {
    if (!/^https?:\/\//i.test(url))
      throw refusal(
        `\`${url}\` is not a web address.`,
        "Only http and https links open from here.",
      );
    // With `noopener`, a blocked tab could not be told from an open one.
    const tab = window.open(url);
    if (!tab) throw refusal("The browser did not open a new tab.", `Open ${url} by hand.`);
    tab.opener = null;
  },

  pickFile: () =>
    new Promise((resolve) => {
      const input = Object.assign(document.createElement("input"), { type: "file", hidden: true });
      input.onchange = input.oncancel = () => {
        input.remove();
        resolve(input.files?.[0] ? upload(input.files[0]) : null);
      };
      // Safari reports no choice from a field that is not in the page.
      document.body.append(input);
      input.click();
    }),

  savePieceFile: async (piece, name) =>
    download(new Blob([await postJson<string>("call", { ExportPiece: { piece } })]), name),

  saveTranscript: async (source, filter, name) =>
    download(await (await post("transcript", JSON.stringify([source, filter]))).blob(), name),

  onFileDrop(handler) {
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      const file = event.dataTransfer.files[0];
      if (event.type === "drop" && file) handler({ type: "drop", path: upload(file) });
      else handler({ type: event.type === "dragover" ? "over" : "leave" });
    };
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const)
      addEventListener(type, onDrag, { signal: listening.signal });
    return () => listening.abort();
  },
};

const refusal = (message: string, hint: string): Refusal => ({
  code: "bad_usage",
  message,
  hint,
  line: null,
});

const upload = async (file: File): Promise<string> =>
  (await post(`upload?${new URLSearchParams({ name: file.name })}`, file)).json();

function download(content: Blob, name: string): string {
  // With a type of text, a browser would add `.txt` to the name.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_START_MS);
  return name;
}
