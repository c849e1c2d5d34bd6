import { useVirtualizer } from "@tanstack/react-virtual";
import { type ReactNode, useRef } from "react";

type Props<T> = {
  label: string;
  items: T[];
  keyOf: (item: T) => string | number;
  rowHeight: number;
  children: (item: T) => ReactNode;
};

/** Rows are measured, so `rowHeight` is only a first guess. */
export function VirtualList<T>({ label, items, keyOf, rowHeight, children }: Props<T>) {
  const scroller = useRef<HTMLElement>(null);
  const list = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 10,
  });
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section ref={scroller} className="scroller" aria-label={label} tabIndex={0}>
      <ul className="virtual" style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const item = items[index] as T;
          return (
            <li
              key={keyOf(item)}
              ref={list.measureElement}
              data-index={index}
              style={{ top: start }}
            >
              {children(item)}
            </li>
          );
        })}
      </ul>
    </section>
  );
}
