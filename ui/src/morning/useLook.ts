import { useEffect } from "react";
import { readAway } from "./queries";

const AT_MOST_EVERY_MS = 60_000;
const SIGNS_OF_A_PERSON = ["keydown", "pointerdown", "wheel"];

/** Tells the engine that a person is looking. A screen that is left open overnight is no look. */
export function useLook() {
  useEffect(() => {
    let last = 0;
    const look = () => {
      if (Math.abs(Date.now() - last) < AT_MOST_EVERY_MS) return;
      last = Date.now();
      // A look that is lost only makes the next report reach further back.
      readAway("look").catch(() => {});
    };
    look();
    const listening = new AbortController();
    for (const sign of SIGNS_OF_A_PERSON) {
      addEventListener(sign, look, { signal: listening.signal, passive: true });
    }
    return () => listening.abort();
  }, []);
}
