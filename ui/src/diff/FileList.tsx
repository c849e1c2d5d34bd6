import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useEffect, useMemo, useRef, useState } from "react";
import { Button } from "../components/Button";
import { LineCounts } from "../components/Files";
import type { DiffFile } from "../shell";
import { count, joinFacts } from "../text/format";

const ROW_HEIGHT = 29;
const FILTERED_FROM = 8;
const UNCOUNTED = { text: null, binary: "binary", too_large: "large", submodule: "module" };

type Props = { files: DiffFile[]; shown: string | undefined; show: (path: string) => void };

export function FileList({ files, shown, show }: Props) {
  const [filter, setFilter] = useState("");
  const wanted = files.length < FILTERED_FROM ? "" : filter.trim().toLowerCase();
  const matching = useMemo(
    () => files.filter((file) => file.path.toLowerCase().includes(wanted)),
    [files, wanted],
  );
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: matching.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 10,
  });
  const position = matching.findIndex((file) => file.path === shown);
  useEffect(() => {
    if (position >= 0) list.scrollToIndex(position);
  }, [position, list]);

  const step = (event: KeyboardEvent) => {
    const to = {
      ArrowDown: position + 1,
      ArrowUp: position - 1,
      Home: 0,
      End: matching.length - 1,
    };
    const next = matching[to[event.key as keyof typeof to]];
    if (!next) return;
    event.preventDefault();
    scroller.current?.focus();
    show(next.path);
  };

  return (
    <>
      {files.length >= FILTERED_FROM && (
        <input
          type="search"
          aria-label="Filter the files"
          placeholder={`Filter ${count(files.length, "file")}`}
          value={filter}
          onChange={(event) => setFilter(event.target.value)}
        />
      )}
      <section
        ref={scroller}
        className="scroller"
        aria-label="Changed files"
        aria-description="The arrow keys go from file to file."
        // biome-ignore lint/a11y/noNoninteractiveTabindex: one stop stands for all of its files
        tabIndex={0}
        onKeyDown={step}
      >
        {matching.length === 0 && (
          <p className="dim none">{wanted ? "No path holds that." : "No file has changed."}</p>
        )}
        <ul className="virtual" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const file = matching[index] as DiffFile;
            return (
              <li key={index} style={{ top: start }}>
                <FileButton file={file} isShown={index === position} show={show} />
              </li>
            );
          })}
        </ul>
      </section>
    </>
  );
}

type ButtonProps = { file: DiffFile; isShown: boolean; show: Props["show"] };

function FileButton({ file, isShown, show }: ButtonProps) {
  const cut = file.path.lastIndexOf("/");
  const uncounted = UNCOUNTED[file.content];
  return (
    <Button
      variant="quiet"
      tabIndex={-1}
      aria-current={isShown}
      title={joinFacts(file.path, file.status)}
      onClick={() => show(file.path)}
    >
      <code className="dim">{file.status.charAt(0).toUpperCase()}</code>
      <span className="clip">
        {file.path.slice(cut + 1)} <small className="dim">{file.path.slice(0, cut + 1)}</small>
      </span>
      {uncounted ? <small className="end dim">{uncounted}</small> : <LineCounts {...file} />}
    </Button>
  );
}
