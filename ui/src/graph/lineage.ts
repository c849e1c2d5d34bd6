type WithParent = { id: string; needs: string[]; parent: string | null };

/**
 * Maps each task that gets an edge from the task that proposed it to that parent. A child that
 * needs its parent or a sibling is already connected, and gets none.
 */
export function drawnParents(tasks: WithParent[]): Map<string, string> {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const reaches = (from: string, to: string, seen = new Set<string>()): boolean =>
    from === to ||
    (!seen.has(from) &&
      (byId.get(from)?.needs ?? []).some((id) => reaches(id, to, seen.add(from))));
  return new Map(
    tasks.flatMap(({ id, needs, parent }) => {
      if (parent === null || !byId.has(parent)) return [];
      const hangs = needs.some((need) => need === parent || byId.get(need)?.parent === parent);
      return hangs || reaches(parent, id) ? [] : [[id, parent] as const];
    }),
  );
}
