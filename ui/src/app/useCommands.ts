// Runs the menu bar's commands, whether they come from the menu or the keyboard.

import { useEffect, useEffectEvent, useState } from "react";
import { hasCommandKey } from "../palette/keys";
import { desktop, MENU_COMMANDS, type MenuCommand, type Overview } from "../shell";
import { type Navigate, neighbour, newPieceRoute, type Route } from "./route";

const STEPS: Record<string, 1 | -1> = { ArrowDown: 1, ArrowUp: -1 };

const isDialogOpen = () => document.querySelector(".dialog:not(.palette)") !== null;

export function useCommands(overview: Overview, route: Route | null, navigate: Navigate) {
  const [overlay, setOverlay] = useState<"palette" | "shortcuts" | null>(null);
  const run = (command: MenuCommand) => {
    if (command === "palette" || command === "shortcuts") return setOverlay(command);
    const routes: Record<typeof command, Route> = {
      needs_you: { view: "needs-you" },
      transcripts: { view: "transcripts" },
      health: { view: "health" },
      settings: { view: "settings" },
      open_repository: { view: "welcome" },
      new_piece: newPieceRoute(overview, route),
    };
    setOverlay(null);
    navigate(routes[command]);
  };
  // Commands are ignored while a dialog is open, since leaving it by accident would lose what was
  // typed.
  const onCommand = useEffectEvent((command: MenuCommand) => isDialogOpen() || run(command));
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const named = MENU_COMMANDS.find(([, , key]) => key === event.key.toUpperCase());
    if (named && hasCommandKey(event) && !event.altKey) {
      event.preventDefault();
      return onCommand(named[0]);
    }
    const step = STEPS[event.key];
    const isTyping = (event.target as Element).matches("input, textarea, select");
    const next = step && event.altKey && !isTyping && neighbour(overview, route, step);
    if (next && !isDialogOpen()) navigate(next);
  });
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => void onKeyDown(event);
    const stopListening = desktop?.onMenuCommand((command) => onCommand(command));
    addEventListener("keydown", onKey);
    return () => {
      stopListening?.();
      removeEventListener("keydown", onKey);
    };
  }, []);
  return { run, overlay, closeOverlay: () => setOverlay(null) };
}
