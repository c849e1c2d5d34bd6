export const count = (n: number, noun: string) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** Joins the parts that have something to say. */
export const dotted = (...parts: (string | false | null | undefined)[]) =>
  parts.filter(Boolean).join(" · ");

/** Null for nothing spent, so that a command shows no price. */
export function dollars(usd: number): string | null {
  if (usd <= 0) return null;
  return usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  if (seconds < 1) return "<1 s";
  if (minutes < 1) return `${seconds} s`;
  if (minutes < 60) return `${minutes} min`;
  const hours = `${Math.floor(minutes / 60)} h`;
  return minutes % 60 === 0 ? hours : `${hours} ${minutes % 60} min`;
}

export function countdown(ms: number): string {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  const minutes = Math.floor(seconds / 60);
  const two = (n: number) => String(n % 60).padStart(2, "0");
  const lead = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`;
  return `${lead}:${two(seconds)}`;
}

/** "4, 5 and 6", with a long list cut short. */
export function listed(items: readonly (string | number)[], most = 8): string {
  const shown =
    items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

export const capitalized = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
