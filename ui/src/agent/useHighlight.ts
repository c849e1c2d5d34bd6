import { type RefObject, useEffect, useRef } from "react";

const NAME = "found";
const MAX_MARKS = 500;
/**
 * How long to wait before scrolling to a match. A row is measured after it is drawn, and the list
 * then moves once more.
 */
const FRAMES_TO_SETTLE = 4;

const patternOf = (text: string) => new RegExp(text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), "giu");

export const containsMatch = (text: string, searchText: string | undefined) =>
  Boolean(searchText && patternOf(searchText).test(text));

/**
 * Finds the matches of `text`. One match may span several nodes, as when the colour changes within
 * it.
 */
function rangesIn(root: Element, text: string): Range[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: { node: Node; start: number }[] = [];
  let whole = "";
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    nodes.push({ node, start: whole.length });
    whole += node.nodeValue;
  }
  const at = (offset: number, slack: number): [Node, number] => {
    const { node = root, start = 0 } = nodes.findLast(({ start }) => start + slack <= offset) ?? {};
    return [node, offset - start];
  };
  return [...whole.matchAll(patternOf(text))].slice(0, MAX_MARKS).map(({ 0: found, index }) => {
    const range = new Range();
    range.setStart(...at(index, 0));
    range.setEnd(...at(index + found.length, 1));
    return range;
  });
}

/**
 * Highlights `text` wherever it shows, and scrolls to it if it is out of view within a tall current
 * entry.
 */
export function useHighlight(
  scroller: RefObject<HTMLElement | null>,
  text: string,
  scrollTarget: unknown,
) {
  const searchText = useRef(text);
  useEffect(() => {
    searchText.current = text;
    const element = scroller.current;
    if (!element || !text || !CSS.highlights) return;
    const mark = () => CSS.highlights.set(NAME, new Highlight(...rangesIn(element, text)));
    const observer = new MutationObserver(mark);
    observer.observe(element, { childList: true, subtree: true, characterData: true });
    mark();
    return () => {
      observer.disconnect();
      CSS.highlights.delete(NAME);
    };
  }, [scroller, text]);

  useEffect(() => {
    let frames = FRAMES_TO_SETTLE;
    let frame = requestAnimationFrame(function reveal() {
      frames -= 1;
      if (frames > 0) frame = requestAnimationFrame(reveal);
      const element = scroller.current;
      const entry = element?.querySelector("[aria-current=true]");
      if (frames > 0 || !element || !entry || !searchText.current) return;
      const match = rangesIn(entry, searchText.current)[0]?.getBoundingClientRect();
      const { top, bottom } = element.getBoundingClientRect();
      if (match && (match.top < top || match.bottom > bottom)) {
        element.scrollTop += match.top - (top + bottom) / 2;
      }
    });
    return () => cancelAnimationFrame(frame);
  }, [scroller, scrollTarget]);
}
