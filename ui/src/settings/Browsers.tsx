// The browsers that are paired with `reprise serve`.

import { useMutation, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { Command } from "../components/Command";
import { Chip } from "../components/State";
import { call, ownSessionId, type PairingLink } from "../shell";
import { weekdayAndTime } from "../text/format";

/** The engine does not hear of a pairing, so the list is read again while a link is shown. */
const PAIRING_POLL_MS = 2000;
const QR_MARGIN = 4;

export function Browsers() {
  const heading = useId();
  const pair = useMutation({ mutationFn: () => call("PairBrowser", { printed_to: null }) });
  const list = useQuery({
    queryKey: ["browsers"],
    queryFn: () => call("GetBrowsers"),
    gcTime: 0,
    refetchInterval: pair.data ? PAIRING_POLL_MS : false,
  });
  const revoke = useMutation({
    mutationFn: (id: string) => call("RevokeBrowser", { id }).finally(list.refetch),
    // The unused links went with it.
    onSuccess: () => pair.reset(),
  });
  const { address, sessions = [] } = list.data ?? {};
  return (
    <section className="field setting" aria-labelledby={heading}>
      <b id={heading}>Paired browsers</b>
      <small className="dim">
        {address ? (
          `Reprise is served at ${address}. A paired browser can do all that you can do here.`
        ) : (
          <>
            Run <code>reprise serve</code> to use this window from a browser or a phone.
          </>
        )}
      </small>
      {sessions.length > 0 && (
        <ul className="boxed">
          {sessions.map(({ id, name, connected_at }) => (
            <li key={id} className="row buttons">
              <span className="clip">{name}</span>
              {id === ownSessionId() && <Chip tone="go">This browser</Chip>}
              <small className="dim end">{`Last connected ${new Date(connected_at).toLocaleDateString()}`}</small>
              <Button aria-label={`Revoke ${name}, ${id}`} onClick={() => revoke.mutate(id)}>
                Revoke
              </Button>
            </li>
          ))}
        </ul>
      )}
      {address && (
        <div>
          <Button onClick={() => pair.mutate()}>Pair a Browser</Button>
        </div>
      )}
      {pair.data && <Pairing {...pair.data} />}
      <RefusalBanner error={pair.error ?? revoke.error ?? list.error} />
    </section>
  );
}

function Pairing({ link, expires_at, qr_code }: PairingLink) {
  const size = qr_code.length + 2 * QR_MARGIN;
  const squares = qr_code.flatMap((row, y) =>
    row.map((isDark, x) => (isDark ? `M${x + QR_MARGIN} ${y + QR_MARGIN}h1v1h-1z` : "")),
  );
  return (
    <>
      <svg
        className="qr-code"
        viewBox={`0 0 ${size} ${size}`}
        role="img"
        aria-label="The link as a QR code"
      >
        <path d={squares.join("")} />
      </svg>
      <Command text={link} />
      <small className="dim">{`The link pairs one browser, until ${weekdayAndTime(expires_at)}.`}</small>
    </>
  );
}
