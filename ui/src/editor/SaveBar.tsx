import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { useRefusal } from "../components/useRefusal";
import { refreshPiece } from "../engine/feed";
import { call, type PieceId, type SaveDraft } from "../shell";

type Props = {
  draft: SaveDraft;
  /** A summary of what the piece would run with, if the form knows that. */
  terms?: string;
  onSaved: (piece: PieceId) => void;
  children?: ReactNode;
};

export function SaveBar({ draft, terms, onSaved, children }: Props) {
  const save = useMutation({
    mutationFn: (draft: SaveDraft) => call("SaveDraft", draft),
    onSuccess: async ({ id }) => {
      await refreshPiece(id);
      onSaved(id);
    },
  });
  const refusal = useRefusal(save.error, draft);
  return (
    <>
      <div className="banners">
        <RefusalBanner error={refusal} />
      </div>
      <footer className="row">
        <span className="dim grow clamp">
          Nothing runs yet. {terms ?? "Next you can set a gate, and start it."}
        </span>
        {children}
        <Button variant="lead" disabled={save.isPending} onClick={() => save.mutate(draft)}>
          Save Draft
        </Button>
      </footer>
    </>
  );
}
