import { useSyncExternalStore } from "react";

/** The same width as in `styles/phone.css`. The desktop app's window is never this narrow. */
const narrow = () => matchMedia("(max-width: 720px)");

function onResize(listener: () => void) {
  const query = narrow();
  query.addEventListener("change", listener);
  return () => query.removeEventListener("change", listener);
}

export const useIsPhone = () => useSyncExternalStore(onResize, () => narrow().matches);
