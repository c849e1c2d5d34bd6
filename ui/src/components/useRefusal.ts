import { useState } from "react";

/** Returns `error` for as long as `cause` is what it was when the error came. */
export function useRefusal(error: unknown, cause: unknown): unknown {
  const now = error ? JSON.stringify(cause) : "";
  const [seen, setSeen] = useState({ error, cause: now });
  if (seen.error !== error) setSeen({ error, cause: now });
  return seen.error !== error || seen.cause === now ? error : null;
}
