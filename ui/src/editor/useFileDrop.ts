import { useEffect, useEffectEvent, useState } from "react";
import { onFileDrop } from "../shell";

/**
 * Calls `onDrop` with the path of a file that is dropped on the window. Returns true while one is
 * dragged over it.
 */
export function useFileDrop(onDrop: (path: string) => void): boolean {
  const [isOver, setOver] = useState(false);
  const dropped = useEffectEvent(onDrop);
  useEffect(
    () =>
      onFileDrop((event) => {
        setOver(event.type === "over");
        if (event.type === "drop" && event.paths[0]) dropped(event.paths[0]);
      }),
    [],
  );
  return isOver;
}
