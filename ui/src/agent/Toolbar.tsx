import { ChevronDown, ChevronUp } from "lucide-react";
import { useEffect, useEffectEvent, useRef } from "react";
import { Button } from "../components/Button";
import { DropdownItem, IconDropdown, Select } from "../components/Dropdown";
import type { Filter } from "../shell";
import type { ViewerState } from "./useViewer";

const STEPS = [
  ["previous", "Previous match", ChevronUp],
  ["next", "Next match", ChevronDown],
] as const;

export const FILTERS: Record<Filter, string> = {
  all: "Everything",
  messages: "Messages",
  tools: "Tool calls",
  commands: "Commands",
  edits: "Edits",
  errors: "Errors",
};

/** The row above a viewer, with search, the filter and a menu. */
export function Toolbar({ viewer }: { viewer: ViewerState }) {
  const { text, setText, filter, search, pages, exporting } = viewer;
  const field = useRef<HTMLInputElement>(null);
  const findsErrors = filter === "all" || filter === "errors";
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (document.querySelector("[role=dialog]")) return;
    const key = event.ctrlKey || event.metaKey ? `Ctrl+${event.key.toLowerCase()}` : event.key;
    const direction = event.shiftKey ? "previous" : "next";
    if (key === "Ctrl+f") {
      field.current?.focus();
      field.current?.select();
    } else if (key === "Ctrl+g") search.find(direction);
    else if (key === "F8" && findsErrors) search.findError(direction);
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
  return (
    <div className="row viewer-tools">
      <search className="row finder">
        <input
          ref={field}
          aria-label="Search this transcript"
          placeholder="Search this transcript"
          spellCheck={false}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter") search.find(event.shiftKey ? "previous" : "next");
            if (event.key === "Escape") setText("");
          }}
        />
        <small className="dim whole figures" role="status">
          {search.words}
        </small>
        {text &&
          STEPS.map(([direction, label, Icon]) => (
            <Button
              key={direction}
              variant="quiet"
              className="more"
              aria-label={label}
              onClick={() => search.find(direction)}
            >
              <Icon size={13} />
            </Button>
          ))}
      </search>
      <FilterChoice filter={filter} setFilter={viewer.setFilter} />
      <Button
        className="next-error"
        disabled={!findsErrors}
        title={findsErrors ? "F8, or Shift+F8 for the one before" : "The filter may hide errors"}
        onClick={() => search.findError("next")}
      >
        Next error
      </Button>
      <IconDropdown label="More for this transcript">
        <DropdownItem onClick={() => pages.go("start")}>Go to the Start</DropdownItem>
        <DropdownItem onClick={() => pages.go("end")}>Go to the End</DropdownItem>
        <DropdownItem onClick={() => exporting.mutate()}>Export to Markdown…</DropdownItem>
      </IconDropdown>
    </div>
  );
}

export function FilterChoice({ filter, setFilter }: Pick<ViewerState, "filter" | "setFilter">) {
  return (
    <Select
      aria-label="Show"
      value={filter}
      onChange={(event) => setFilter(event.target.value as Filter)}
    >
      {Object.entries(FILTERS).map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </Select>
  );
}
