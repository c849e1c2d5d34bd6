import type { Health, Level } from "../shell";

const TROUBLE: Level[] = ["error", "warning"];

/** Returns the most severe level that is unresolved, and how many findings need the user. */
export function healthSummary({ checks, findings }: Health): { level: Level; open: number } {
  const open = findings.filter(({ fixed, level }) => !fixed && TROUBLE.includes(level));
  const levels = [...checks, ...open].map(({ level }) => level);
  return { level: TROUBLE.find((level) => levels.includes(level)) ?? "success", open: open.length };
}
