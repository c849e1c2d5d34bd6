import { useEffect, useEffectEvent, useState } from "react";
import { hasNews } from "../morning/queries";
import type { Overview } from "../shell";
import { type Go, type Place, remember, startingPlace } from "./place";

/** A window that was out of sight for this long is opened anew, as far as its user can tell. */
const LONG_HIDDEN_MS = 15 * 60_000;

/** The place is null until the projects are known, or the operator goes somewhere. */
export function usePlace(overview: Overview | undefined, first: Place | null): [Place | null, Go] {
  const [place, setPlace] = useState(first);
  const isDue = place === null && overview !== undefined;
  const begin = useEffectEvent((news: boolean) => {
    if (place === null && overview) setPlace(startingPlace(overview, news));
  });
  useEffect(() => {
    if (isDue) void hasNews().then((news) => begin(news));
  }, [isDue]);

  useEffect(() => {
    let hiddenAt = Date.now();
    const onChange = async () => {
      if (document.hidden) hiddenAt = Date.now();
      const isReturn = Date.now() - hiddenAt > LONG_HIDDEN_MS && !document.querySelector(".dialog");
      if (isReturn && (await hasNews())) setPlace({ view: "needs-you" });
    };
    document.addEventListener("visibilitychange", onChange);
    return () => document.removeEventListener("visibilitychange", onChange);
  }, []);

  const go: Go = (next) => {
    remember(next);
    setPlace(next);
  };
  return [place, go];
}
