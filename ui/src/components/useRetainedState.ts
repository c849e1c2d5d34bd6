import { useState } from "react";

const kept = new Map<string, unknown>();

/** State that outlives its component, so that navigating away loses nothing that was typed. */
export function useRetainedState<T>(key: string, initial: () => T) {
  const [value, setValue] = useState(() => (kept.has(key) ? (kept.get(key) as T) : initial()));
  const keep = (next: T) => {
    kept.set(key, next);
    setValue(next);
  };
  return [value, keep, () => kept.delete(key)] as const;
}
