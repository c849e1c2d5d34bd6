import type { ReactNode } from "react";
import { Button } from "../components/Button";
import { useIsPhone } from "../components/useIsPhone";
import { hasCommandKey, shortcutLabel } from "../palette/keys";
import { usePieceContext } from "../piece/context";
import { useMessage } from "../piece/message";
import type { TaskView } from "../shell";

/** A box to answer a task's question. `children` are shown after its button. */
export function AnswerBox({ task, children }: { task: TaskView; children: ReactNode }) {
  const { piece, actions } = usePieceContext();
  const [text, setText, forget] = useMessage(piece, task);
  const message = text.trim();
  const isReady = message !== "" && !actions.busy;
  const send = async () => {
    if (isReady && (await actions.onTask(task, { action: "unblock", message, rebase: false }))) {
      forget();
    }
  };
  return (
    <>
      <textarea
        rows={2}
        aria-label="Your answer"
        placeholder={
          useIsPhone() ? "Your answer" : `Your answer. ${shortcutLabel("Enter")} sends it.`
        }
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && hasCommandKey(event)) void send();
        }}
      />
      <div className="row">
        <Button variant="lead" disabled={!isReady} onClick={send}>
          Send Answer
        </Button>
        {children}
      </div>
    </>
  );
}
