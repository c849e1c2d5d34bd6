import { AlertDialog } from "@base-ui/react/alert-dialog";
import { Sentence } from "./Banner";
import { Button } from "./Button";

export type Question = {
  title: string;
  text: string;
  /** For what removes something. */
  goes?: string;
  stays?: string;
  /** The names of what the answer affects. */
  affected?: string[];
  confirm: string;
  onConfirm: () => void;
};

const MOST_NAMED = 50;

export function Confirm({ question, onClose }: { question: Question; onClose: () => void }) {
  const { title, text, goes, stays, affected = [], confirm, onConfirm } = question;
  const accept = () => {
    onClose();
    onConfirm();
  };
  return (
    <AlertDialog.Root open onOpenChange={onClose}>
      <AlertDialog.Portal>
        <AlertDialog.Backdrop className="veil" />
        <AlertDialog.Popup className="dialog confirm">
          <AlertDialog.Title>{title}</AlertDialog.Title>
          <AlertDialog.Description className="dim">{text}</AlertDialog.Description>
          {goes && stays && (
            <dl className="effects">
              <dt className="bad">Goes</dt>
              <dd>
                <Sentence text={goes} />
              </dd>
              <dt className="ok">Stays</dt>
              <dd>
                <Sentence text={stays} />
              </dd>
            </dl>
          )}
          {affected.length > 0 && (
            <ul>
              {affected.slice(0, MOST_NAMED).map((name) => (
                <li key={name}>{name}</li>
              ))}
              {affected.length > MOST_NAMED && <li>and {affected.length - MOST_NAMED} more</li>}
            </ul>
          )}
          <div className="row">
            <Button className="end" onClick={onClose}>
              Cancel
            </Button>
            <Button look="lead" onClick={accept}>
              {confirm}
            </Button>
          </div>
        </AlertDialog.Popup>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}
