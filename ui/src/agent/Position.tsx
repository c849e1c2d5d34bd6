import { ArrowDown, ArrowUp } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "../components/Button";
import type { Pager } from "./useTranscript";

const DRAGGING_MS = 120;

type Props = {
  pages: Pager;
  live: boolean;
  /**
   * The position in thousandths. Null if the whole transcript is loaded, since the scroll bar then
   * shows it.
   */
  share: number | null;
  atStart: boolean;
  atEnd: boolean;
};

/** Shows the reader's position in the transcript, with buttons to go to its start and end. */
export function Position({ pages, live, share, atStart, atEnd }: Props) {
  const [dragged, setDragged] = useState<number | null>(null);
  useEffect(() => {
    if (dragged === null) return;
    const timer = setTimeout(async () => {
      await pages.goToShare(dragged);
      setDragged((now) => (now === dragged ? null : now));
    }, DRAGGING_MS);
    return () => clearTimeout(timer);
  }, [dragged, pages]);
  const toEnd = (
    <>
      <ArrowDown size={13} />
      {live ? "Follow" : "To the End"}
    </>
  );
  if (share === null) {
    return atEnd ? null : (
      <Button className="to-end" onClick={() => pages.go("end")}>
        {toEnd}
      </Button>
    );
  }
  const shown = dragged ?? (atEnd ? 1000 : share);
  const percent = `${Math.round(shown / 10)}%`;
  return (
    <div className="row position">
      <Button variant="link" disabled={atStart} onClick={() => pages.go("start")}>
        <ArrowUp size={13} />
        To the Start
      </Button>
      <input
        type="range"
        aria-label="Place in the transcript"
        aria-valuetext={percent}
        max={1000}
        step={10}
        value={shown}
        onChange={(event) => setDragged(event.target.valueAsNumber)}
      />
      <small className="dim figures whole">{percent}</small>
      <Button variant="link" disabled={atEnd} onClick={() => pages.go("end")}>
        {toEnd}
      </Button>
    </div>
  );
}
