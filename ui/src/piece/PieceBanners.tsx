import { Banner, RefusalBanner, Sentence } from "../components/Banner";
import { Button } from "../components/Button";
import { useKept } from "../components/useKept";
import { count } from "../text/format";
import { inState } from "../text/tasks";
import { useShown } from "./context";

export function PieceBanners({ openReview }: { openReview: (() => void) | null }) {
  const { piece, actions, configure } = useShown();
  const baseFailure = piece.base_check?.state === "failed" && piece.base_check.reason;
  const [dismissed, dismiss] = useKept(`base-failure/${piece.id}`, () => "");
  const notDone = piece.tasks.length - inState(piece.tasks, "done").length;
  return (
    <div className="banners">
      {piece.holds.map((hold) => (
        <Banner
          key={hold.provider}
          tone="bad"
          title={hold.title}
          actions={
            <Button
              disabled={hold.probing || actions.busy}
              onClick={() => actions.onPiece("resume")}
            >
              {hold.probing ? "Checking…" : "Check Again"}
            </Button>
          }
        >
          <p>
            <Sentence text={hold.reason} />
          </p>
          <p className="plain">
            <Sentence text={hold.fix} />
          </p>
        </Banner>
      ))}
      {baseFailure && !piece.succeeded && baseFailure !== dismissed && (
        <Banner
          tone="wait"
          title="The base fails before any task has touched it"
          actions={<Button onClick={() => dismiss(baseFailure)}>Dismiss</Button>}
        >
          <p>
            Nothing is held up. Unless a task is there to fix this, check the setup and the gate.
          </p>
          <p className="prose">
            <Sentence text={baseFailure} />
          </p>
        </Banner>
      )}
      {piece.state === "draft" && piece.gate === null && (
        <Banner
          tone="go"
          title="This piece has no gate"
          actions={<Button onClick={() => configure("gate")}>Set a Gate</Button>}
        >
          Work lands unchecked. A gate is a command, such as your tests, that it must pass first.
        </Banner>
      )}
      {piece.state === "review" && openReview && (
        <Banner
          tone={piece.succeeded ? "ok" : "go"}
          title="Ready for review"
          actions={
            <Button look="lead" onClick={openReview}>
              Open Review
            </Button>
          }
        >
          {piece.succeeded ? "Every task is done." : `${count(notDone, "task")} did not get done.`}{" "}
          What landed is on <code>{piece.branch}</code>.
        </Banner>
      )}
    </div>
  );
}

/** Why the last action was refused. */
export function ActionRefusal() {
  const { refusal, dismissRefusal } = useShown().actions;
  return (
    <div className="banners">
      <RefusalBanner error={refusal} actions={<Button onClick={dismissRefusal}>Dismiss</Button>} />
    </div>
  );
}
