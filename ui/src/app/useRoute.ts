import { useEffect, useEffectEvent } from "react";
import { useRetainedState } from "../components/useRetainedState";
import { hasNews } from "../morning/queries";
import { type Overview, takeFromLink } from "../shell";
import { type Navigate, type Route, rememberRoute, startingRoute } from "./route";

/** After the window has been hidden for this long, showing it counts as opening it again. */
const LONG_HIDDEN_MS = 15 * 60_000;

/** The route is null until the projects are loaded or the user navigates. */
export function useRoute(
  overview: Overview | undefined,
  first: Route | null,
): [Route | null, Navigate] {
  const [route, setRoute] = useRetainedState("route", () => first);
  const isDue = route === null && overview !== undefined;
  const begin = useEffectEvent((news: boolean) => {
    if (route === null && overview) setRoute(startingRoute(overview, news));
  });
  useEffect(() => {
    if (isDue) void hasNews().then((news) => begin(news));
  }, [isDue]);

  const isOnNews = useEffectEvent(() => route?.view === "needs-you");
  const showNews = useEffectEvent((card?: string) => setRoute({ view: "needs-you", card }));
  useEffect(() => {
    const followLink = () => {
      const card = takeFromLink("card");
      if (card !== null) showNews(card);
    };
    followLink();
    addEventListener("hashchange", followLink);
    return () => removeEventListener("hashchange", followLink);
  }, []);

  useEffect(() => {
    let hiddenAt = Date.now();
    const onChange = async () => {
      if (document.hidden) hiddenAt = Date.now();
      const isReturn = Date.now() - hiddenAt > LONG_HIDDEN_MS && !document.querySelector(".dialog");
      if (isReturn && !isOnNews() && (await hasNews())) showNews();
    };
    document.addEventListener("visibilitychange", onChange);
    return () => document.removeEventListener("visibilitychange", onChange);
  }, []);

  const navigate: Navigate = (next) => {
    rememberRoute(next);
    setRoute(next);
  };
  return [route, navigate];
}
