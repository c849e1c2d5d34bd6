import { useMutation } from "@tanstack/react-query";
import { Banner, RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { call, type NoticeChannel } from "../shell";
import { capitalized } from "../text/format";

const CHANNELS: Record<NoticeChannel, string> = {
  notify_url: "the address",
  notify_command: "the command",
};

/** `saveFirst` stores what is typed, so that the test goes where the form says. */
export function TestNotice({ saveFirst }: { saveFirst: () => Promise<unknown> }) {
  const send = useMutation({
    // The form shows why a save was refused.
    mutationFn: () =>
      saveFirst().then(
        () => call("SendTestNotice"),
        () => [],
      ),
  });
  return (
    <div className="field setting">
      <div className="row">
        <Button disabled={send.isPending} onClick={() => send.mutate()}>
          {send.isPending ? "Sending…" : "Send a Test"}
        </Button>
        <small className="dim">Saves these settings first.</small>
      </div>
      <RefusalBanner error={send.error} />
      {send.data?.map(({ channel, error }) =>
        error === null ? (
          <Banner key={channel} tone="ok" title={`Sent to ${CHANNELS[channel]}`} />
        ) : (
          <Banner
            key={channel}
            tone="bad"
            title={`It did not reach ${CHANNELS[channel]}`}
          >{`${capitalized(error)}.`}</Banner>
        ),
      )}
    </div>
  );
}
