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
  const place = useRef(0);
  const placeOf = (target: Element) =>
    cardsIn(ref.current).findIndex((card) => card.contains(target));

  useEffect(() => {
    const pickUp = () => {
      if (!document.activeElement?.matches("body, main")) return;
      const cards = cardsIn(ref.current);
      cards[Math.min(place.current, cards.length - 1)]?.focus({ preventScroll: true });
    };
    const changes = new MutationObserver(pickUp);
    if (ref.current) changes.observe(ref.current, { childList: true, subtree: true });
    pickUp();
    return () => changes.disconnect();
  }, []);

  return {
    ref,
    onFocus: ({ target }: { target: Element }) => {
      if (placeOf(target) >= 0) place.current = placeOf(target);
    },
    onKeyDown: (event: KeyboardEvent) => {
      const [target, step] = [event.target as Element, STEPS[event.key]];
      const isTaken = event.altKey || event.defaultPrevented || target.matches("textarea");
      if (!step || isTaken || placeOf(target) < 0) return;
      const next = cardsIn(ref.current)[placeOf(target) + step];
      if (!next) return;
      event.preventDefault();
      next.focus();
    },
  };
}
