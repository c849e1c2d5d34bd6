import { type ComponentType, type ReactNode, useEffect, useState } from "react";
import { Loading } from "./Loaded";

/**
 * A component whose code is loaded when it first shows, or by `preload`. React's own `lazy` would
 * hold it back until its fallback has shown for 300 ms.
 */
export function onDemand<P extends object>(
  load: () => Promise<ComponentType<P>>,
  meanwhile: ReactNode = <Loading what="the view" />,
) {
  let Loaded: ComponentType<P> | undefined;
  const preload = async () => {
    Loaded = await load();
  };
  function OnDemand(props: P) {
    const [outcome, setOutcome] = useState<{ fault?: unknown }>();
    const isDue = !Loaded;
    useEffect(() => {
      if (isDue)
        preload().then(
          () => setOutcome({}),
          (fault) => setOutcome({ fault }),
        );
    }, [isDue]);
    if (outcome?.fault) throw outcome.fault;
    return Loaded ? <Loaded {...props} /> : meanwhile;
  }
  return Object.assign(OnDemand, { preload });
}
