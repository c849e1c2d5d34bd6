import { useEffect, useState } from "react";
import { call, type TaskFault, type TaskSpec } from "../shell";

const DEBOUNCE_MS = 200;

/** What a card says of a fault, by the key that it is in. */
export const FAULT_LABELS: Record<string, string> = {
  needs: "Check what it needs",
  touches: "Check its globs",
};

/** The engine's verdict on each task, by its index. */
export function useFaults(tasks: TaskSpec[], others: string[]) {
  const [faults, setFaults] = useState<TaskFault[]>([]);
  const requestJson = JSON.stringify({ tasks, others });
  useEffect(() => {
    let isLatest = true;
    const check = async () => {
      // Saving checks again, and reports an engine that does not answer.
      const found = await call("CheckSpec", JSON.parse(requestJson)).catch(() => null);
      if (isLatest) setFaults(found?.faults ?? []);
    };
    const timer = setTimeout(check, DEBOUNCE_MS);
    return () => {
      isLatest = false;
      clearTimeout(timer);
    };
  }, [requestJson]);
  return new Map(faults.map((fault) => [fault.task, fault]));
}
