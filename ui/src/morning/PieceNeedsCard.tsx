import { useQuery } from "@tanstack/react-query";
import type { Navigate } from "../app/route";
import { Button } from "../components/Button";
import { Loaded } from "../components/Loaded";
import { ScriptedChip } from "../components/State";
import { pieceQuery } from "../engine/queries";
import { PieceActionButton } from "../piece/PieceActionButton";
import { ActionRefusal } from "../piece/PieceBanners";
import { PieceScope } from "../piece/PieceScope";
import type { PieceNeeds } from "../shell";
import { joinFacts } from "../text/format";
import { NeedCard } from "./NeedCard";

/** All that one piece needs, under its name. */
export function PieceNeedsCard({
  pieceNeeds,
  navigate,
}: {
  pieceNeeds: PieceNeeds;
  navigate: Navigate;
}) {
  const { id, name, project, repo, done, total } = pieceNeeds.piece;
  const failures = pieceNeeds.needs.filter(({ kind }) => kind === "failure").length;
  return (
    <Loaded query={useQuery(pieceQuery(id))} what={name}>
      {(piece) => (
        <PieceScope piece={piece} navigate={navigate}>
          <section className="piece-needs" aria-label={`What ${name} needs`}>
            <div className="row">
              <h2 className="clip">
                <Button
                  title={name}
                  variant="link"
                  onClick={() => navigate({ view: "piece", piece: id })}
                >
                  <span className="clip">{name}</span>
                </Button>
              </h2>
              <span className="dim clip grow" title={repo}>
                {joinFacts(project, `${done} of ${total} done`)}
              </span>
              {piece.scripted && <ScriptedChip />}
              {failures > 1 && <PieceActionButton action="retry-all-failed" variant="plain" />}
            </div>
            <ActionRefusal />
            {pieceNeeds.needs.map((need) => (
              <NeedCard key={need.key} need={need} navigate={navigate} />
            ))}
            {pieceNeeds.unlisted > 0 && (
              <Button onClick={() => navigate({ view: "piece", piece: id, tab: "tasks" })}>
                Show {pieceNeeds.unlisted} More in the Piece
              </Button>
            )}
          </section>
        </PieceScope>
      )}
    </Loaded>
  );
}
