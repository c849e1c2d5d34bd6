import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { platform } from "../shell";

/**
 * Calls `onDrop` with the path of a file that is dropped on the window. `isOver` is true while one
 * is dragged over it, and `error` says why a browser could not upload it.
 */
export function useFileDrop(onDrop: (path: string) => void) {
  const [isOver, setOver] = useState(false);
  const { mutate, error } = useMutation({
    mutationFn: (path: Promise<string>) => path,
    onSuccess: (path) => onDrop(path),
  });
  useEffect(
    () =>
      platform.onFileDrop((event) => {
        setOver(event.type === "over");
        if (event.type === "drop") mutate(event.path);
      }),
    [mutate],
  );
  return { isOver, error };
}
