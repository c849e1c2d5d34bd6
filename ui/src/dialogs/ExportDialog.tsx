import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Banner } from "../components/Banner";
import { Button } from "../components/Button";
import { FormDialog } from "../components/FormDialog";
import { Loaded } from "../components/Loaded";
import { useCopy } from "../components/useCopy";
import { pieceKey } from "../engine/queries";
import { call, platform } from "../shell";
import type { PieceDialogProps } from "./props";

/** A longer file is slow to lay out. Copy and Save As still give all of it. */
const MAX_SHOWN_CHARS = 50_000;

export function ExportDialog({ piece: { id, name }, onClose }: PieceDialogProps) {
  const file = useQuery({
    queryKey: [...pieceKey(id), "export"],
    queryFn: () => call("ExportPiece", { piece: id }),
    gcTime: 0,
  });
  const [saved, setSaved] = useState<string | null>(null);
  const copy = useCopy();
  const run = () =>
    platform.savePieceFile(id, `${name.replace(/[\\/:]/g, "-")}.toml`).then(setSaved);
  return (
    <FormDialog
      title="Export as a Piece File"
      text="Its tasks and settings, to keep in the repository or to run again."
      submit={saved === null && { label: "Save As…", run }}
      onClose={onClose}
    >
      <Loaded query={file} what="the file">
        {(text) => (
          <>
            <textarea
              aria-label="Piece file"
              className="mono"
              rows={13}
              readOnly
              value={text.length > MAX_SHOWN_CHARS ? `${text.slice(0, MAX_SHOWN_CHARS)}…` : text}
            />
            <div>
              <Button variant="link" aria-live="polite" onClick={() => copy.mutate(text)}>
                {copy.isSuccess ? "Copied" : copy.isError ? "The clipboard refused" : "Copy"}
              </Button>
            </div>
          </>
        )}
      </Loaded>
      {saved && (
        <Banner tone="ok" title="Saved">
          <code>{saved}</code>
        </Banner>
      )}
    </FormDialog>
  );
}
