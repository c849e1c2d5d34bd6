import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { Loading } from "./Loaded";

/**
 * A component whose code is loaded when it first shows, or by `preload`. React's own `lazy` would
 * hold it back until its fallback has shown for 300 ms.
 */
export function lazyComponent<P extends object>(
  load: () => Promise<ComponentType<P>>,
  fallback: ReactNode = <Loading what="the view" />,
) {
  let Loaded: ComponentType<P> | undefined;
  const preload = async () => {
    Loaded = await load();
  };
  function OnDemand(props: P) {
    const [outcome, setOutcome] = useState<{ error?: unknown }>();
    const needsLoading = !Loaded;
    useEffect(() => {
      if (needsLoading)
        preload().then(
          () => setOutcome({}),
          (error) => setOutcome({ error }),
        );
    }, [needsLoading]);
    if (outcome?.error) throw outcome.error;
    return Loaded ? <Loaded {...props} /> : fallback;
  }
  return Object.assign(OnDemand, { preload });
}
