// Keyboard navigation between the cards of Needs You.

import { type KeyboardEvent, useEffect, useRef } from "react";

const CARD = "article.need";
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

const cardsIn = (list: Element | null) => [...(list?.querySelectorAll<HTMLElement>(CARD) ?? [])];

/**
 * When the focus is lost, as when its card has been dealt with, the card now in that position gets
 * it. The card's button never does, so that a second Enter cannot press something that the user has
 * not read. The card with the key `linked` is brought into view as soon as it is there.
 */
export function useCardFocus(linked?: string) {
  const ref = useRef<HTMLElement>(null);
  const focusedIndex = useRef(0);
  const cardIndexOf = (target: Element) =>
    cardsIn(ref.current).findIndex((card) => card.contains(target));

  useEffect(() => {
    let awaited = linked;
    const restoreFocus = () => {
      const wanted = awaited && cardsIn(ref.current).find((card) => card.dataset.key === awaited);
      if (wanted) {
        awaited = undefined;
        wanted.focus({ preventScroll: true });
        wanted.scrollIntoView();
      }
      if (!document.activeElement?.matches("body, main")) return;
      const cards = cardsIn(ref.current);
      cards[Math.min(focusedIndex.current, cards.length - 1)]?.focus({ preventScroll: true });
    };
    const changes = new MutationObserver(restoreFocus);
    if (ref.current) changes.observe(ref.current, { childList: true, subtree: true });
    restoreFocus();
    return () => changes.disconnect();
  }, [linked]);

  return {
    ref,
    onFocus: ({ target }: { target: Element }) => {
      if (cardIndexOf(target) >= 0) focusedIndex.current = cardIndexOf(target);
    },
    onKeyDown: (event: KeyboardEvent) => {
      const [target, step] = [event.target as Element, STEPS[event.key]];
      const isTaken = event.altKey || event.defaultPrevented || target.matches("textarea");
      if (!step || isTaken || cardIndexOf(target) < 0) return;
      const next = cardsIn(ref.current)[cardIndexOf(target) + step];
      if (!next) return;
      event.preventDefault();
      next.focus();
    },
  };
}
