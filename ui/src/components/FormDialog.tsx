import { Dialog } from "@base-ui/react/dialog";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef } from "react";
import { RefusalBanner } from "./Banner";
import { Button } from "./Button";
import { Modal } from "./Modal";

type Props = {
  title: string;
  text?: ReactNode;
  /**
   * Without this, the dialog is read-only. If `run` is refused, the refusal shows in the dialog,
   * and the input stays.
   */
  submit?: { label: string; disabled?: boolean; run: () => Promise<unknown> } | false;
  onClose: () => void;
  children?: ReactNode;
};

export function FormDialog({ title, text, submit, onClose, children }: Props) {
  const request = useMutation({ mutationFn: (run: () => Promise<unknown>) => run() });
  const ready = submit && !submit.disabled && !request.isPending;
  const buttons = useRef<HTMLDivElement>(null);
  // This scrolls to a refusal, which in a small window would appear out of view.
  useEffect(() => {
    if (request.error) buttons.current?.scrollIntoView({ block: "nearest" });
  }, [request.error]);
  const send = (event: { preventDefault: () => void }) => {
    event.preventDefault();
    if (ready) request.mutate(submit.run);
  };
  return (
    <Modal
      className="confirm form-dialog"
      holdsInput
      onClose={onClose}
      render={<form onSubmit={send} onChange={() => request.isError && request.reset()} />}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) send(event);
      }}
    >
      <Dialog.Title>{title}</Dialog.Title>
      {text && <Dialog.Description className="dim">{text}</Dialog.Description>}
      {children}
      <RefusalBanner error={request.error} />
      <div className="row" ref={buttons}>
        <Button className="end" onClick={onClose}>
          {submit ? "Cancel" : "Close"}
        </Button>
        {submit && (
          <Button type="submit" variant="lead" disabled={!ready}>
            {submit.label}
          </Button>
        )}
      </div>
    </Modal>
  );
}
