// A browser's session with `reprise serve`, and the one way in which it reaches the server.

import type { Refusal } from "./bindings";

const SESSION = "session";
const UNPAIRED = 401;

type Session = { id: string; token: string };

const stored = (): Session | null => JSON.parse(localStorage.getItem(SESSION) ?? "null");

/** The id under which this browser is listed. The desktop app has none. */
export const ownSessionId = () => stored()?.id;

const UNREACHABLE: Refusal = {
  code: "engine_unavailable",
  message: "The server does not answer.",
  hint: "If you were changing something, look whether it happened once the connection is back.",
  line: null,
};

/** Rejects with a `Refusal`. If the session has been revoked, the page starts again without it. */
export async function post(route: string, body: BodyInit | null, signal?: AbortSignal) {
  const session = stored();
  const headers = { Authorization: `Bearer ${session?.token}` };
  const response = await fetch(`/api/${route}`, { method: "POST", headers, body, signal }).catch(
    () => Promise.reject(UNREACHABLE),
  );
  if (response.ok) return response;
  if (response.status === UNPAIRED && route !== "pair") {
    // Another tab may have paired again meanwhile.
    if (stored()?.token === session?.token) localStorage.removeItem(SESSION);
    location.reload();
  }
  // A proxy answers with a page of its own while the server is away.
  throw await response.json().catch(() => UNREACHABLE);
}

export async function postJson<T>(route: string, value: unknown): Promise<T> {
  const response = await post(route, JSON.stringify(value));
  return response.json().catch(() => Promise.reject(UNREACHABLE));
}

/** Takes a value out of the address's fragment, so that it stays in no history or bookmark. */
export function takeFromLink(name: string): string | null {
  const value = new URLSearchParams(location.hash.slice(1)).get(name);
  if (value !== null) history.replaceState(null, "", location.pathname);
  return value;
}

/** Pairs if the address holds a code. Resolves to whether there is a session, and rejects if pairing fails. */
export async function openSession(): Promise<boolean> {
  // A link that is pasted into an open tab changes only the fragment.
  addEventListener("hashchange", () => location.hash.startsWith("#pair=") && location.reload());
  const code = takeFromLink("pair");
  if (code === null) return stored() !== null;
  try {
    const session = await postJson<Session>("pair", { code, name: describe(navigator.userAgent) });
    localStorage.setItem(SESSION, JSON.stringify(session));
  } catch (refusal) {
    // The link that paired this browser may have been opened again.
    if (stored() === null) throw refusal;
  }
  return true;
}

/** The order matters, since each user agent also names those that follow it. */
const BROWSERS = {
  Edg: "Edge",
  Firefox: "Firefox",
  FxiOS: "Firefox",
  Chrom: "Chrome",
  CriOS: "Chrome",
  Safari: "Safari",
};
const SYSTEMS = {
  iPhone: "iPhone",
  iPad: "iPad",
  Android: "Android",
  Windows: "Windows",
  Mac: "macOS",
  Linux: "Linux",
};

function describe(userAgent: string): string {
  const first = (names: Record<string, string>) =>
    Object.entries(names).find(([sign]) => userAgent.includes(sign))?.[1];
  return [first(BROWSERS) ?? "A browser", first(SYSTEMS)].filter(Boolean).join(" on ");
}
