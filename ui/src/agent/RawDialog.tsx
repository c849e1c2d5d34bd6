import { Dialog } from "@base-ui/react/dialog";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Button } from "../components/Button";
import { Loaded } from "../components/Loaded";
import { Modal } from "../components/Modal";
import { useCopy } from "../components/useCopy";
import { call, type Entry, type TranscriptSource } from "../shell";
import { withoutEscapes } from "./terminal";

export type Inspected = { entry: Entry; json: boolean };

type Props = Inspected & { source: TranscriptSource; onClose: () => void };

function indented(lines: string): string {
  const indent = (line: string) => {
    try {
      return JSON.stringify(JSON.parse(line), null, 2);
    } catch {
      return line;
    }
  };
  return lines.trimEnd().split("\n").map(indent).join("\n\n");
}

/** Shows an entry's full text, or its raw lines. Only one part is in memory at a time. */
export function RawDialog({ source, entry, json, onClose }: Props) {
  const [part, setPart] = useState(0);
  const query = useQuery({
    queryKey: ["raw-entry", source, entry.id, json, part],
    queryFn: async () => {
      const { text, parts } = await call("GetRawEntry", { source, entry: entry.id, json, part });
      return { parts, text: json ? indented(text) : withoutEscapes(text) };
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const copy = useCopy();
  const parts = query.data?.parts ?? 1;
  const title = json ? "Raw JSON" : "The Whole Entry";
  const turn = (label: string, to: number) => (
    <Button disabled={to === part || to < 0 || to >= parts} onClick={() => setPart(to)}>
      {label}
    </Button>
  );
  return (
    <Modal className="confirm raw" onClose={onClose}>
      <Dialog.Title>{title}</Dialog.Title>
      <Loaded query={query} what="the entry">
        {({ text }) => (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
          <section key={part} className="scroller" aria-label="Text" tabIndex={0}>
            <pre className="prose">{text}</pre>
          </section>
        )}
      </Loaded>
      <div className="row">
        {parts > 1 && (
          <>
            {turn("Previous Part", part - 1)}
            {turn("Next Part", part + 1)}
            {turn("Last Part", parts - 1)}
            <span className="dim figures" role="status">
              Part {part + 1} of {parts}
            </span>
          </>
        )}
        <Button
          className="end"
          disabled={!query.data}
          onClick={() => copy.mutate(query.data?.text ?? "")}
          onBlur={copy.reset}
        >
          {copy.isSuccess ? "Copied" : copy.isError ? "Not Copied" : "Copy"}
        </Button>
        <Button onClick={onClose}>Close</Button>
      </div>
    </Modal>
  );
}
