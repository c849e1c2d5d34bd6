import type { UsageWindow } from "../shell";

export const count = (n: number, noun: string) => `${n} ${noun}${n === 1 ? "" : "s"}`;

/** Joins the non-empty parts with middle dots. */
export const joinFacts = (...parts: (string | false | null | undefined)[]) =>
  parts.filter(Boolean).join(" · ");

/** Formats a cost. Returns null for zero, so that a command task shows no price. */
export function dollars(usd: number): string | null {
  if (usd <= 0) return null;
  return usd < 0.005 ? "<$0.01" : `$${usd.toFixed(2)}`;
}

/** A cap is shown as it was set: "$20", "$0.50". */
export const cap = (usd: number) => `$${Number.isInteger(usd) ? usd : usd.toFixed(2)}`;

/** "$4.12 of $20", or null if there is neither a cost nor a cap. */
export const spending = (usd: number, most: number | null) =>
  most === null ? dollars(usd) : `${dollars(usd) ?? "$0.00"} of ${cap(most)}`;

const WEEKDAYS = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

const two = (n: number) => String(n % 60).padStart(2, "0");

/**
 * Formats a time as "Fri 07:05". It avoids `Intl`, because the first screen would wait for its
 * tables to load.
 */
export function weekdayAndTime(time: string): string {
  const date = new Date(time);
  return `${WEEKDAYS[date.getDay()]} ${two(date.getHours())}:${two(date.getMinutes())}`;
}

export const usageShare = ({ name, used_percent }: UsageWindow) =>
  `${used_percent}% of the ${name} window`;

export const usageLabel = (usage: UsageWindow) =>
  usageShare(usage) + (usage.resets_at ? `, until ${weekdayAndTime(usage.resets_at)}` : "");

const UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

export function bytes(size: number): string {
  let [scaled, power] = [size, 0];
  for (; scaled >= 999.5 && power < UNITS.length - 1; power++) scaled /= 1024;
  return `${scaled.toFixed(power > 0 && scaled < 99.95 ? 1 : 0)} ${UNITS[power]}`;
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
  const lead = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`;
  return `${lead}:${two(seconds)}`;
}

/** "4, 5 and 6", with a long list cut short. */
export function formatList(items: readonly (string | number)[], most = 8): string {
  const shown =
    items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

export const capitalized = (word: string) => word.charAt(0).toUpperCase() + word.slice(1);
