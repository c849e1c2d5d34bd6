// The keyboard's way through the cards of Needs You.

import { type KeyboardEvent, useEffect, useRef } from "react";

const CARD = "article.need";
const STEPS: Record<string, number> = { ArrowDown: 1, ArrowUp: -1 };

const cardsIn = (list: Element | null) => [...(list?.querySelectorAll<HTMLElement>(CARD) ?? [])];

/**
 * Whenever the focus has nowhere to be, as when its card is dealt with, the card in that place gets
 * it. Never that card's button: a second Enter must not press what no one has read.
 */
export function useCardFocus() {
  const ref = useRef<HTMLElement>(null);
  const focusedIndex = useRef(0);
  const cardIndexOf = (target: Element) =>
    cardsIn(ref.current).findIndex((card) => card.contains(target));

  useEffect(() => {
    const restoreFocus = () => {
      if (!document.activeElement?.matches("body, main")) return;
      const cards = cardsIn(ref.current);
      cards[Math.min(focusedIndex.current, cards.length - 1)]?.focus({ preventScroll: true });
    };
    const changes = new MutationObserver(restoreFocus);
    if (ref.current) changes.observe(ref.current, { childList: true, subtree: true });
    restoreFocus();
    return () => changes.disconnect();
  }, []);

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
