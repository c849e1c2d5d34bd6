import { useEffect, useState } from "react";
import { lazyComponent } from "../components/lazyComponent";
import { type CloseAction, desktop } from "../shell";

const Confirm = lazyComponent(async () => (await import("../components/Confirm")).Confirm, null);

const AFTERWARDS: Record<CloseAction, string> = {
  to_tray: "Reprise stays in the tray, and tells you when something needs you.",
  quit: "There are no notifications meanwhile. Open Reprise again to see what happened.",
};

/** Says that the work goes on. It is shown only the first time that the window is closed. */
export function CloseNotice() {
  const [action, setAction] = useState<CloseAction | null>(null);
  useEffect(() => desktop?.onCloseRequested(setAction), []);
  if (action === null) return null;
  const confirmation = {
    title: "Closing the Window Does Not Stop the Work",
    text: `Agents go on, and what passes still lands. ${AFTERWARDS[action]} To stop a piece, press Stop on it first.`,
    confirm: action === "quit" ? "Quit Reprise" : "Close Window",
    onConfirm: () => desktop?.finishClosing(action),
  };
  return <Confirm confirmation={confirmation} onClose={() => setAction(null)} />;
}
