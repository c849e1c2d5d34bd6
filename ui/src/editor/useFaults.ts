import { useEffect, useState } from "react";
import { call, type TaskFault, type TaskSpec } from "../shell";

const PAUSE_IN_TYPING_MS = 200;

/** What a card says of a fault, by the key that it is in. */
export const FAULT_LABELS: Record<string, string> = {
  needs: "Check what it needs",
  touches: "Check its globs",
};

/** The engine's verdict on each task, by its index. */
export function useFaults(tasks: TaskSpec[], others: string[]) {
  const [faults, setFaults] = useState<TaskFault[]>([]);
  const question = JSON.stringify({ tasks, others });
  useEffect(() => {
    let isLatest = true;
    const check = async () => {
      // Saving checks again, and reports an engine that does not answer.
      const found = await call("CheckSpec", JSON.parse(question)).catch(() => null);
      if (isLatest) setFaults(found?.faults ?? []);
    };
    const timer = setTimeout(check, PAUSE_IN_TYPING_MS);
    return () => {
      isLatest = false;
      clearTimeout(timer);
    };
  }, [question]);
  return new Map(faults.map((fault) => [fault.task, fault]));
}
