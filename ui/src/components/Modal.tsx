import { Dialog } from "@base-ui/react/dialog";

type Props = Dialog.Popup.Props & {
  className: string;
  /** If set, a click outside does not close the dialog, since that would lose what was typed. */
  holdsInput?: boolean;
  onClose: () => void;
};

export function Modal({ className, holdsInput, onClose, ...popup }: Props) {
  return (
    <Dialog.Root open onOpenChange={onClose} disablePointerDismissal={holdsInput}>
      <Dialog.Portal>
        <Dialog.Backdrop className="backdrop" />
        <Dialog.Popup className={`dialog ${className}`} {...popup} />
      </Dialog.Portal>
    </Dialog.Root>
  );
}
