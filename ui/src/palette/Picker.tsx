import { Search } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import { Button } from "../components/Button";
import { Modal } from "../components/Modal";
import { matching, type PaletteEntry } from "./entries";
import "./palette.css";

type Props = {
  entries: PaletteEntry[];
  /** These show only once something is typed. */
  searchOnly: PaletteEntry[];
  onClose: () => void;
};

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

const nameOf = ({ label, detail }: PaletteEntry) => `${label}\n${detail}`;
const reveal = (option: HTMLElement | null) => option?.scrollIntoView({ block: "nearest" });

export function Picker({ entries, searchOnly, onClose }: Props) {
  const [typed, setTyped] = useState("");
  // The active entry is tracked by name, since the list changes as the work goes on.
  const [activeName, setActiveName] = useState<string | null>(null);
  const found = matching(typed.trim() ? [...entries, ...searchOnly] : entries, typed);
  const shown = [...new Map(found.map((entry) => [nameOf(entry), entry]))];
  const at = Math.max(
    shown.findIndex(([name]) => name === activeName),
    0,
  );
  const choose = (entry: PaletteEntry | undefined) => {
    if (!entry) return;
    onClose();
    entry.run();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = STEPS[event.key];
    if (event.nativeEvent.isComposing || (!step && event.key !== "Enter")) return;
    event.preventDefault();
    if (step) setActiveName(shown.at((at + step) % shown.length)?.[0] ?? null);
    else choose(shown[at]?.[1]);
  };
  return (
    <Modal className="palette" onClose={onClose} aria-label="Command palette">
      <div className="row">
        <Search size={15} className="dim" />
        <input
          role="combobox"
          aria-label="Search or run"
          aria-expanded={shown.length > 0}
          aria-controls="palette-list"
          aria-activedescendant={shown.length > 0 ? `palette-${at}` : undefined}
          placeholder="Go to a view, a piece or a task, or run an action"
          spellCheck={false}
          value={typed}
          onChange={(event) => {
            setTyped(event.target.value);
            setActiveName(null);
          }}
          onKeyDown={onKeyDown}
        />
      </div>
      <div id="palette-list" role="listbox" aria-label="Matches" hidden={shown.length === 0}>
        {shown.map(([name, entry], index) => (
          <Button
            key={name}
            id={`palette-${index}`}
            ref={index === at ? reveal : null}
            role="option"
            variant="quiet"
            tabIndex={-1}
            aria-selected={index === at}
            onClick={() => choose(entry)}
          >
            <span className="clip">{entry.label}</span>
            <small className="dim clip grow">{entry.detail}</small>
            {entry.keys && <kbd className="dim">{entry.keys}</kbd>}
          </Button>
        ))}
      </div>
      {shown.length === 0 && (
        <p className="dim" role="status">
          Nothing has these words. Try the name of a piece or a task.
        </p>
      )}
    </Modal>
  );
}
