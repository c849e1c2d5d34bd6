import { useQuery } from "@tanstack/react-query";
import { type Navigate, newPieceRoute, piecesOf } from "../app/route";
import { Button } from "../components/Button";
import { Empty, Loaded } from "../components/Loaded";
import type { Overview } from "../shell";
import { count, joinFacts } from "../text/format";
import { useCardFocus } from "./cardFocus";
import { PieceNeedsCard } from "./PieceNeedsCard";
import { ProviderHold } from "./ProviderHold";
import { needsQuery } from "./queries";
import { useLook } from "./useLook";
import { WhileAway } from "./WhileAway";
import "./morning.css";

type Props = { overview: Overview; card?: string; navigate: Navigate };

export function MorningScreen({ overview, card, navigate }: Props) {
  const needs = useQuery(needsQuery);
  const cardFocus = useCardFocus(card);
  useLook();
  const waiting = needs.data?.count ?? 0;
  const running = piecesOf(overview).filter((piece) => !piece.at_rest).length;
  return (
    <div className="screen untabbed">
      <header className="row">
        <h1>Needs You</h1>
        <span className="dim clip" role="status">
          {joinFacts(
            waiting > 0 && `${count(waiting, "thing")} to settle`,
            running > 0 && `${count(running, "piece")} at work`,
          )}
        </span>
      </header>
      <div className="scroller morning">
        <div className="morning-columns">
          <WhileAway navigate={navigate} />
          <section className="needs" aria-label="What needs you" {...cardFocus}>
            <Loaded query={needs} what="what needs you">
              {({ holds, pieces }) =>
                waiting > 0 ? (
                  <>
                    {holds.map(
                      (held) =>
                        held.pieces[0] && (
                          <ProviderHold
                            key={held.need.key}
                            held={held}
                            through={held.pieces[0].id}
                            navigate={navigate}
                          />
                        ),
                    )}
                    {pieces.map((pieceNeeds) => (
                      <PieceNeedsCard
                        key={pieceNeeds.piece.id}
                        pieceNeeds={pieceNeeds}
                        navigate={navigate}
                      />
                    ))}
                  </>
                ) : (
                  <Empty title="Nothing needs you">
                    <p>
                      {running > 0
                        ? "The work goes on by itself, also with this window closed."
                        : "Failures, questions and pieces to review will gather here."}
                    </p>
                    <Button onClick={() => navigate(newPieceRoute(overview, null))}>
                      Start a New Piece
                    </Button>
                  </Empty>
                )
              }
            </Loaded>
          </section>
        </div>
      </div>
    </div>
  );
}
