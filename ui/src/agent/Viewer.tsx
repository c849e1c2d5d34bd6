import { useState } from "react";
import { Banner, RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { Empty, Loading } from "../components/Loaded";
import { type Inspected, RawDialog } from "./RawDialog";
import { FILTERS } from "./Toolbar";
import { Transcript } from "./Transcript";
import type { ViewerState } from "./useViewer";
import "./agent.css";
import "./viewer.css";

/** Shows a transcript in any state: loading, refused, empty or loaded. */
export function Viewer({ viewer, label }: { viewer: ViewerState; label: string }) {
  const { loaded, error, search, exporting, pages } = viewer;
  const [inspected, inspect] = useState<Inspected | null>(null);
  const isEmpty = loaded?.entries.length === 0 && !loaded.first.earlier && !loaded.last.more;
  const dismiss = <Button onClick={exporting.reset}>Dismiss</Button>;
  return (
    <>
      <div className="banners">
        <RefusalBanner
          error={error}
          actions={<Button onClick={() => pages.refresh("start")}>Load Again</Button>}
        />
        <RefusalBanner error={search.error} />
        <RefusalBanner error={exporting.error} actions={dismiss} />
        {exporting.isPending && <Banner tone="dim" title="Exporting…" />}
        {exporting.data && (
          <Banner
            tone="ok"
            title={
              exporting.data.filter === "all"
                ? "Exported"
                : `Exported only the ${FILTERS[exporting.data.filter].toLowerCase()}`
            }
            actions={dismiss}
          >
            <code>{exporting.data.path}</code>
          </Banner>
        )}
      </div>
      {loaded === null && !error && <Loading what="the transcript" />}
      {isEmpty && <EmptyTranscript viewer={viewer} />}
      {loaded && !isEmpty && (
        <Transcript viewer={viewer} loaded={loaded} label={label} inspect={inspect} />
      )}
      {inspected && (
        <RawDialog source={viewer.source} {...inspected} onClose={() => inspect(null)} />
      )}
    </>
  );
}

function EmptyTranscript({ viewer: { filter, setFilter, live } }: { viewer: ViewerState }) {
  if (filter !== "all") {
    return (
      <Empty title={`No ${FILTERS[filter].toLowerCase()} in this transcript`}>
        <Button onClick={() => setFilter("all")}>Show Everything</Button>
      </Empty>
    );
  }
  return (
    <Empty title={live ? "Nothing is written yet" : "Nothing was written"}>
      <p>
        {live ? "It will show here as it comes." : "It ended before anything was said or done."}
      </p>
    </Empty>
  );
}
