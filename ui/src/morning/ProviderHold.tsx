import { useQuery } from "@tanstack/react-query";
import type { Navigate } from "../app/route";
import { Loaded } from "../components/Loaded";
import { pieceQuery } from "../engine/queries";
import { ActionRefusal } from "../piece/PieceBanners";
import { PieceScope } from "../piece/PieceScope";
import type { HeldProvider, PieceId } from "../shell";
import { NeedCard } from "./NeedCard";

type Props = { held: HeldProvider; through: PieceId; navigate: Navigate };

/** A hold applies to all pieces. Its action is sent `through` one of the pieces that it delays. */
export function ProviderHold({ held: { need, pieces }, through, navigate }: Props) {
  const names = pieces.map(({ name }) => name).join(", ");
  return (
    <Loaded query={useQuery(pieceQuery(through))} what="the hold">
      {(piece) => (
        <PieceScope piece={piece} navigate={navigate}>
          <section className="piece-needs" aria-label={need.title}>
            <div className="row">
              <h2>All pieces</h2>
              <span className="dim clip grow" title={names}>
                holding up {names}
              </span>
            </div>
            <ActionRefusal />
            <NeedCard need={need} navigate={navigate} />
          </section>
        </PieceScope>
      )}
    </Loaded>
  );
}
