/**
 * Runs `job` one at a time. Calls made during a run share one further run, so a steady stream of
 * changes neither piles up fetches nor starves them.
 */
export function serially(job: () => Promise<void>): () => Promise<void> {
  let running: Promise<void> = Promise.resolve();
  let queued: Promise<void> | null = null;
  const start = () => {
    queued = null;
    running = job();
    return running;
  };
  return () => {
    queued ??= running.then(start, start);
    return queued;
  };
}
