import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { RefusalBanner } from "./Banner";
import { Button } from "./Button";

export function Empty({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

export function Loading({ what }: { what: string }) {
  return (
    <p className="loading dim" role="status">
      Loading {what}…
    </p>
  );
}

type Props<T> = { query: UseQueryResult<T>; what: string; children: (data: T) => ReactNode };

/**
 * Renders a query's data, or its loading or error state. The last data stays visible if a reload
 * fails, as when the engine restarts.
 */
export function Loaded<T>({ query, what, children }: Props<T>) {
  if (query.data !== undefined) return children(query.data);
  if (!query.isError) return <Loading what={what} />;
  const again = <Button onClick={() => query.refetch()}>Load Again</Button>;
  return (
    <div className="banners">
      <RefusalBanner error={query.error} actions={again} />
    </div>
  );
}
