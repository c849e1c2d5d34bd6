// The commands of the menu bar, by menu or by key.

import { useEffect, useEffectEvent, useState } from "react";
import { isModified } from "../palette/keys";
import { MENU_COMMANDS, type MenuCommand, type Overview, onMenuCommand } from "../shell";
import { type Go, neighbour, newPiecePlace, type Place } from "./place";

const STEPS: Record<string, 1 | -1> = { ArrowDown: 1, ArrowUp: -1 };

const isDialogOpen = () => document.querySelector(".dialog:not(.palette)") !== null;

export function useCommands(overview: Overview, place: Place | null, go: Go) {
  const [overlay, setOverlay] = useState<"palette" | "shortcuts" | null>(null);
  const run = (command: MenuCommand) => {
    if (command === "palette" || command === "shortcuts") return setOverlay(command);
    const places: Record<typeof command, Place> = {
      needs_you: { view: "needs-you" },
      transcripts: { view: "transcripts" },
      health: { view: "health" },
      settings: { view: "settings" },
      open_repository: { view: "welcome" },
      new_piece: newPiecePlace(overview, place),
    };
    setOverlay(null);
    go(places[command]);
  };
  // Leaving a dialog by a slip of the finger would lose what was typed in it.
  const heard = useEffectEvent((command: MenuCommand) => isDialogOpen() || run(command));
  const pressed = useEffectEvent((event: KeyboardEvent) => {
    const named = MENU_COMMANDS.find(([, , key]) => key === event.key.toUpperCase());
    if (named && isModified(event) && !event.altKey) {
      event.preventDefault();
      return heard(named[0]);
    }
    const step = STEPS[event.key];
    const isTyping = (event.target as Element).matches("input, textarea, select");
    const next = step && event.altKey && !isTyping && neighbour(overview, place, step);
    if (next && !isDialogOpen()) go(next);
  });
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => void pressed(event);
    const stopListening = onMenuCommand((command) => heard(command));
    addEventListener("keydown", onKey);
    return () => {
      stopListening();
      removeEventListener("keydown", onKey);
    };
  }, []);
  return { run, overlay, closeOverlay: () => setOverlay(null) };
}
