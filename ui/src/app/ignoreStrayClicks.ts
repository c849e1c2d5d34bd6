/** Systems count two clicks within this time as a double click. */
const DOUBLE_CLICK_MS = 500;
const STILL_PIXELS = 4;

type Click = { event: MouseEvent; control: Element; label: string | null };

const isNear = (one: MouseEvent, other: MouseEvent) =>
  Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) <= STILL_PIXELS;

/**
 * Drops the second click of a double click if the first has put another control under the pointer,
 * as when the next card slides up.
 */
export function ignoreStrayClicks() {
  let last: Click | null = null;
  const onClick = (event: MouseEvent) => {
    const control =
      event.target instanceof Element && event.target.closest("button, [role=menuitem]");
    // A click by the keyboard has no `detail`.
    if (!control || event.detail === 0) return;
    const isSecond =
      last && event.timeStamp - last.event.timeStamp < DOUBLE_CLICK_MS && isNear(event, last.event);
    if (isSecond && (control !== last?.control || control.textContent !== last.label)) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      last = { event, control, label: control.textContent };
    }
  };
  const onMove = (event: MouseEvent) => {
    if (last && !isNear(event, last.event)) last = null;
  };
  window.addEventListener("click", onClick, { capture: true });
  window.addEventListener("pointermove", onMove, { capture: true, passive: true });
}
