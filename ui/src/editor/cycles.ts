type WithNeeds = { id: string; needs: string[] };

/** The same tasks, without the needs that close a cycle or name no task, so that they can be laid out. */
export function withoutCycles<T extends WithNeeds>(tasks: T[]): T[] {
  const byId = new Map(tasks.map((task) => [task.id, task]));
  const kept = new Map<string, string[]>();
  const entered = new Set<string>();
  const visit = (id: string): boolean => {
    const task = byId.get(id);
    if (!task || entered.has(id)) return kept.has(id);
    entered.add(id);
    kept.set(id, task.needs.filter(visit));
    return true;
  };
  // Tasks are visited from the end, so that the need that is dropped is the one on a later task.
  for (const { id } of tasks.toReversed()) visit(id);
  return tasks.map((task) => ({ ...task, needs: kept.get(task.id) ?? [] }));
}
