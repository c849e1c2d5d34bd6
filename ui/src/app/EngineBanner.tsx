import { useState } from "react";
import { Banner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { useConnection } from "../engine/feed";
import type { Connection } from "../shell";
import { weekdayAndTime } from "../text/format";

type Props = { wasConnected: boolean; openHealth: (() => void) | null };

export function EngineBanner({ wasConnected, openHealth }: Props) {
  const connection = useConnection();
  const [dismissed, setDismissed] = useState<Connection | null>(null);
  switch (connection.state) {
    case "connecting":
      return wasConnected ? (
        <Banner tone="wait" title="The engine is away">
          Agents go on meanwhile. The window is reconnecting, and catches up by itself.
        </Banner>
      ) : null;
    case "offline":
      return (
        <Banner
          tone="wait"
          title={wasConnected ? "This is out of date" : "The server does not answer"}
        >
          {wasConnected && `The server was last heard from ${weekdayAndTime(connection.since)}. `}
          The page keeps trying, and catches up by itself.
        </Banner>
      );
    case "unreachable": {
      const { code, message, hint } = connection.refusal;
      const isDamaged = code === "database_damaged";
      return (
        <Banner
          tone="bad"
          title={<TextWithCode text={message} />}
          actions={
            openHealth && (
              <Button variant={isDamaged ? "lead" : "plain"} onClick={openHealth}>
                Open Health
              </Button>
            )
          }
        >
          {isDamaged ? (
            "Press Fix in Health to set it aside and restore the latest backup. Branches and worktrees are not affected."
          ) : (
            <TextWithCode text={`${hint ?? ""} The window keeps trying.`} />
          )}
        </Banner>
      );
    }
    case "connected":
      return connection.predecessor_died && dismissed !== connection ? (
        <Banner
          tone="go"
          title="The last engine ended unexpectedly"
          actions={<Button onClick={() => setDismissed(connection)}>Dismiss</Button>}
        >
          A new one has taken over the work.
        </Banner>
      ) : null;
  }
}
