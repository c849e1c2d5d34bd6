import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { refreshEverything } from "../engine/feed";
import { asRefusal, call } from "../shell";
import { Button } from "./Button";
import { Confirm } from "./Confirm";

/** Offers to turn the sandbox off, after a start was refused because none is available. */
export function SandboxOff() {
  const [isAsking, setAsking] = useState(false);
  const turnOff = useMutation({
    mutationFn: () =>
      call("Configure", { of: { scope: "app" }, changes: [{ key: "sandbox", value: "off" }] }),
    onSuccess: refreshEverything,
  });
  if (turnOff.isSuccess) return <span>The sandbox is off. Start again.</span>;
  const confirmation = {
    title: "Run Without a Sandbox?",
    text: "Tasks will be able to read, change and delete whatever you can, your keys and your other projects included. This holds for all pieces, until you change it in Settings.",
    confirm: "Turn Sandbox Off",
    onConfirm: () => turnOff.mutate(),
  };
  return (
    <>
      {turnOff.isError && <span className="bad">{asRefusal(turnOff.error).message}</span>}
      <Button onClick={() => setAsking(true)}>Run Without One…</Button>
      {isAsking && <Confirm confirmation={confirmation} onClose={() => setAsking(false)} />}
    </>
  );
}
