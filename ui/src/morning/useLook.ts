import { useEffect } from "react";
import { readAway } from "./queries";

const MIN_INTERVAL_MS = 60_000;
const USER_INPUT_EVENTS = ["keydown", "pointerdown", "wheel"];

/**
 * Tells the engine when the user is looking at the report. That takes input, since a screen may be
 * left open overnight.
 */
export function useLook() {
  useEffect(() => {
    let last = 0;
    const look = () => {
      if (Math.abs(Date.now() - last) < MIN_INTERVAL_MS) return;
      last = Date.now();
      // If this fails, the next report only reaches further back.
      readAway("look").catch(() => {});
    };
    look();
    const listening = new AbortController();
    for (const sign of USER_INPUT_EVENTS) {
      addEventListener(sign, look, { signal: listening.signal, passive: true });
    }
    return () => listening.abort();
  }, []);
}
