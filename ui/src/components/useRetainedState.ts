import { useState } from "react";

const kept = new Map<string, unknown>(
  Object.entries<string>(sessionStorage).map(([key, json]) => [key, JSON.parse(json)]),
);

/**
 * State that outlives its component and a reload, so that neither loses anything that was typed. It
 * must be JSON. Session storage never reaches the disk, which matters for a secret setting.
 */
export function useRetainedState<T>(key: string, initial: () => T) {
  const [value, setValue] = useState(() => (kept.has(key) ? (kept.get(key) as T) : initial()));
  const keep = (next: T) => {
    kept.set(key, next);
    setValue(next);
    try {
      sessionStorage.setItem(key, JSON.stringify(next));
    } catch {
      // A value beyond the quota lasts until a reload, and an older one must not return then.
      sessionStorage.removeItem(key);
    }
  };
  const forget = () => {
    kept.delete(key);
    sessionStorage.removeItem(key);
  };
  return [value, keep, forget] as const;
}
