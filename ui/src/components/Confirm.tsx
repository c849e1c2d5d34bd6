import { AlertDialog } from "@base-ui/react/alert-dialog";
import { TextWithCode } from "./Banner";
import { Button } from "./Button";

export type Confirmation = {
  title: string;
  text: string;
  /** For an action that removes something: what is removed. `stays` says what is kept. */
  goes?: string;
  stays?: string;
  /** The names of the things that the action affects. */
  affected?: string[];
  confirm: string;
  onConfirm: () => void;
};

const MAX_NAMED = 50;

export function Confirm({
  confirmation,
  onClose,
}: {
  confirmation: Confirmation;
  onClose: () => void;
}) {
  const { title, text, goes, stays, affected = [], confirm, onConfirm } = confirmation;
  const accept = () => {
    onClose();
    onConfirm();
  };
  return (
    <AlertDialog.Root open onOpenChange={onClose}>
      <AlertDialog.Portal>
        <AlertDialog.Backdrop className="backdrop" />
        <AlertDialog.Popup className="dialog confirm">
          <AlertDialog.Title>{title}</AlertDialog.Title>
          <AlertDialog.Description className="dim">{text}</AlertDialog.Description>
          {goes && stays && (
            <dl className="effects">
              <dt className="bad">Goes</dt>
              <dd>
                <TextWithCode text={goes} />
              </dd>
              <dt className="ok">Stays</dt>
              <dd>
                <TextWithCode text={stays} />
              </dd>
            </dl>
          )}
          {affected.length > 0 && (
            <ul>
              {affected.slice(0, MAX_NAMED).map((name) => (
                <li key={name}>{name}</li>
              ))}
              {affected.length > MAX_NAMED && <li>and {affected.length - MAX_NAMED} more</li>}
            </ul>
          )}
          <div className="row">
            <Button className="end" onClick={onClose}>
              Cancel
            </Button>
            <Button variant="lead" onClick={accept}>
              {confirm}
            </Button>
          </div>
        </AlertDialog.Popup>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}
