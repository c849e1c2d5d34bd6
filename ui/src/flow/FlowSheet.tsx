import { Dialog } from "@base-ui/react/dialog";
import { Lock } from "lucide-react";
import { useState } from "react";
import { RefusalBanner, TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import { Loaded } from "../components/Loaded";
import { Modal } from "../components/Modal";
import { usePieceContext } from "../piece/context";
import type { Edits } from "./edits";
import { FailurePreview } from "./FailurePreview";
import { Sections } from "./Sections";
import { useSettings } from "./useSettings";

export function FlowSheet({ openAt, onClose }: { openAt: string; onClose: () => void }) {
  const { piece, actions } = usePieceContext();
  const [typed, setTyped] = useState<Edits>({});
  const { query, fields, changes, set, save } = useSettings(
    { scope: "piece", id: piece.id },
    typed,
    setTyped,
  );
  const locked = query.data?.locked;
  const saveButton = (
    <Button
      variant="lead"
      disabled={save.isPending}
      onClick={() =>
        save.mutate(undefined, {
          onSuccess: () => {
            actions.dismissRefusal();
            onClose();
          },
        })
      }
    >
      Save
    </Button>
  );
  return (
    <Modal className="sheet" holdsInput onClose={onClose}>
      <div className="row baseline sheet-title">
        <Dialog.Title className="whole">Flow Configuration</Dialog.Title>
        <span className="dim clip">{`${piece.name} · ${piece.state}`}</span>
      </div>
      <Loaded query={query} what="the settings">
        {() => (
          <Sections
            fields={fields}
            set={set}
            openAt={openAt}
            extras={{ on_failure: <FailurePreview changes={changes} /> }}
          />
        )}
      </Loaded>
      <div className="banners">
        <RefusalBanner error={save.error} />
      </div>
      <footer className="row">
        {locked ? (
          <>
            <Lock size={14} className="wait" />
            <span className="wait grow" role="status">
              <TextWithCode text={`${locked} A few, such as the caps, can still change.`} />
            </span>
            <Button onClick={onClose}>Close</Button>
            {changes.length > 0 && saveButton}
          </>
        ) : (
          <>
            <small className="dim grow">Most are locked once the piece is running.</small>
            <Button onClick={onClose}>Cancel</Button>
            {saveButton}
          </>
        )}
      </footer>
    </Modal>
  );
}
