import { useEffect, useState } from "react";
import { call, type TaskFault, type TaskSpec } from "../shell";

const DEBOUNCE_MS = 200;

/** The label that a card shows for a fault, by the key whose value is wrong. */
export const FAULT_LABELS: Record<string, string> = {
  needs: "Check what it needs",
  touches: "Check its globs",
};

/** Has the engine check the tasks, and returns each task's fault by the task's index. */
export function useFaults(tasks: TaskSpec[], others: string[]) {
  const [faults, setFaults] = useState<TaskFault[]>([]);
  const requestJson = JSON.stringify({ tasks, others });
  useEffect(() => {
    let isLatest = true;
    const check = async () => {
      // A failed check is ignored. Saving checks again, and reports it if the engine does not
      // answer.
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
