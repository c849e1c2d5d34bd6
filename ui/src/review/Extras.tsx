// Warns of extras: commits that are not the piece's own, but would reach the target with it.

import type { ReactNode } from "react";
import { Banner } from "../components/Banner";
import type { Extras } from "../shell";
import { count } from "../text/format";

const MAX_NAMED = 3;

type Props = { extras: Extras; into: string; actions?: ReactNode };

export function ExtrasBanner({ extras, into, actions }: Props) {
  const { commits, files, lost } = extras;
  const origin = lost ? "that its base has since lost" : "from its base";
  const more = (total: number) => (total > MAX_NAMED ? ` and ${total - MAX_NAMED} more` : "");
  return (
    <Banner
      tone={files.length > 0 ? "wait" : "dim"}
      title={`The branch holds ${count(extras.count, "commit")} ${origin}, which ${into} lacks`}
      actions={actions}
    >
      {commits.slice(0, MAX_NAMED).map(({ id, subject }) => (
        <p key={id} className="clip">
          <code>{id.slice(0, 8)}</code> {subject}
        </p>
      ))}
      <p>{more(extras.count)}</p>
      <p>
        {files.length > 0
          ? `That would change ${files.slice(0, MAX_NAMED).join(", ")}${more(files.length)}.`
          : "No file changes with that, but all except a squash would add it to the history."}
      </p>
    </Banner>
  );
}
