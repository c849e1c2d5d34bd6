import { useMutation, useQuery } from "@tanstack/react-query";
import { ChevronDown } from "lucide-react";
import { type ReactNode, useDeferredValue, useState, useSyncExternalStore } from "react";
import type { Navigate } from "../app/route";
import { RefusalBanner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { StateIcon } from "../components/State";
import type { PieceNews } from "../shell";
import { dollars, joinFacts, weekdayAndTime } from "../text/format";
import { awayQuery, readAway } from "./queries";

/** From this width, the report has its own column, with room for its details. */
const WIDE = matchMedia("(min-width: 1200px)");
const LINES_AT_FIRST = 5;
/**
 * This many pieces fill the window. The rest are rendered later, so as not to delay the first
 * paint.
 */
const PIECES_AT_FIRST = 8;

function onWidthChange(listener: () => void) {
  WIDE.addEventListener("change", listener);
  return () => WIDE.removeEventListener("change", listener);
}

export function WhileAway({ navigate }: { navigate: Navigate }) {
  const { data: away, error } = useQuery(awayQuery);
  const dismiss = useMutation({ mutationFn: () => readAway("dismiss") });
  const most = useDeferredValue(Number.POSITIVE_INFINITY, PIECES_AT_FIRST);
  if (!away) return <RefusalBanner error={error} />;
  if (away.pieces.length === 0) return null;
  return (
    <section className="panel away" aria-label="While you were away">
      <div className="row baseline">
        <h2 className="whole">While you were away</h2>
        <small className="dim clip">{away.since && since(away.since)}</small>
        <Button variant="link" className="end" onClick={() => dismiss.mutate()}>
          Dismiss
        </Button>
      </div>
      <RefusalBanner error={dismiss.error} />
      <p className="totals">
        <span>
          <b>{away.landed_count}</b> landed
        </span>
        <span>
          <b>{away.recovered_count}</b> recovered without you
        </span>
        <span title="The CLIs' own estimate">
          <b>{dollars(away.cost_usd) ?? "$0"}</b> spent
        </span>
      </p>
      <div>
        {away.pieces.slice(0, most).map((news) => (
          <News key={news.piece.id} news={news} navigate={navigate} />
        ))}
      </div>
    </section>
  );
}

function News({ news, navigate }: { news: PieceNews; navigate: Navigate }) {
  const { piece, landed, landed_count, recovered, recovered_count, decisions } = news;
  const opens = useSyncExternalStore(onWidthChange, () => WIDE.matches);
  const line = (task: string | null, title: string | null, text: string) => (
    <li key={`${task}/${text}`}>
      {task && (
        <Button
          variant="link"
          onClick={() => navigate({ view: "piece", piece: piece.id, agent: { task } })}
        >
          <span className="clip" title={title ?? undefined}>
            {title}
          </span>
        </Button>
      )}
      {text && (
        <span className="clamp" title={text}>
          <TextWithCode text={text} />
        </span>
      )}
    </li>
  );
  return (
    <details open={opens}>
      <summary className="row">
        <StateIcon state={piece.state} />
        <b className="clip" title={`${piece.name}, in ${piece.project}`}>
          {piece.name}
        </b>
        <small className="dim end figures">
          {joinFacts(
            `${landed_count} landed`,
            recovered_count > 0 && `${recovered_count} recovered`,
            dollars(news.cost_usd),
          )}
        </small>
        <ChevronDown size={12} className="dim" />
      </summary>
      <Lines heading="Landed">{landed.map((it) => line(it.task, it.title, it.text))}</Lines>
      <Lines heading="Recovered without you">
        {recovered.map(({ task, title, cause, how, times }) =>
          line(task, title, `${cause} → ${how}${times > 1 ? ` ×${times}` : ""}`),
        )}
      </Lines>
      <Lines heading="Taken over">
        {news.stand_ins.map((it) => line(it.task, it.title, it.text))}
      </Lines>
      <Lines heading="Decided by agents">
        {decisions.map((it) => line(it.task, it.title, it.text))}
      </Lines>
    </details>
  );
}

function Lines({ heading, children }: { heading: string; children: ReactNode[] }) {
  const [all, showAll] = useState(children.length <= LINES_AT_FIRST + 1);
  if (children.length === 0) return null;
  return (
    <>
      <h3>{heading}</h3>
      <ul>{all ? children : children.slice(0, LINES_AT_FIRST)}</ul>
      {!all && (
        <Button variant="link" onClick={() => showAll(true)}>
          Show {children.length - LINES_AT_FIRST} More
        </Button>
      )}
    </>
  );
}

function since(time: string): string {
  const days = Math.floor((Date.now() - Date.parse(time)) / 86_400_000);
  return days < 6 ? `since ${weekdayAndTime(time)}` : `the last ${days} days`;
}
