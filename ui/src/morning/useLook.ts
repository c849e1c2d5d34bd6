import { useEffect } from "react";
import { readAway } from "./queries";

const MIN_INTERVAL_MS = 60_000;
const USER_INPUT_EVENTS = ["keydown", "pointerdown", "wheel"];

/** Tells the engine that a person is looking. A screen that is left open overnight is no look. */
export function useLook() {
  useEffect(() => {
    let last = 0;
    const look = () => {
      if (Math.abs(Date.now() - last) < MIN_INTERVAL_MS) return;
      last = Date.now();
      // A look that is lost only makes the next report reach further back.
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
