import { useEffect, useState } from "react";
import { onDemand } from "../components/onDemand";
import { type Leaving, onLeaving, desktop } from "../shell";

const Confirm = onDemand(async () => (await import("../components/Confirm")).Confirm, null);

const AFTERWARDS: Record<Leaving, string> = {
  to_tray: "Reprise stays in the tray, and tells you when something needs you.",
  quit: "There are no notifications meanwhile. Open Reprise again to see what happened.",
};

/** Said once, the first time that the window is closed. */
export function WorkGoesOn() {
  const [how, setHow] = useState<Leaving | null>(null);
  useEffect(() => onLeaving(setHow), []);
  if (how === null) return null;
  const question = {
    title: "Closing the Window Does Not Stop the Work",
    text: `Agents go on, and what passes still lands. ${AFTERWARDS[how]} To stop a piece, press Stop on it first.`,
    confirm: how === "quit" ? "Quit Reprise" : "Close Window",
    onConfirm: () => desktop.leave(how),
  };
  return <Confirm question={question} onClose={() => setHow(null)} />;
}
