import { Dialog } from "@base-ui/react/dialog";
import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef } from "react";
import { RefusalBanner } from "./Banner";
import { Button } from "./Button";
import { Modal } from "./Modal";

type Props = {
  title: string;
  text?: ReactNode;
  /** Without one, the dialog only shows. A refusal appears in it, and what was typed stays. */
  submit?: { label: string; disabled?: boolean; run: () => Promise<unknown> } | false;
  onClose: () => void;
  children?: ReactNode;
};

export function FormDialog({ title, text, submit, onClose, children }: Props) {
  const request = useMutation({ mutationFn: (run: () => Promise<unknown>) => run() });
  const ready = submit && !submit.disabled && !request.isPending;
  const buttons = useRef<HTMLDivElement>(null);
  // In a small window a refusal would appear below what is in sight.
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
      render={<form onSubmit={send} />}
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
