import { Button } from "../components/Button";
import { StateIcon } from "../components/State";
import { useKept } from "../components/useKept";
import { useShown } from "../piece/context";
import { commandFor } from "../piece/useActions";
import { ACTION_LABELS, type TaskView } from "../shell";
import { stateWords } from "../text/tasks";

export function Composer({ task }: { task: TaskView }) {
  const { piece, actions } = useShown();
  const [text, setText] = useKept(`message/${piece.id}/${task.id}`, () => "");
  const send = async () => {
    if (actions.busy) return;
    const message = text.trim() || null;
    if (await actions.onTask(task, { action: "continue", message })) setText("");
  };
  return (
    <footer className="row composer">
      <textarea
        aria-label="Message to the agent"
        placeholder="Tell the agent how to go on…"
        title="Enter sends. Shift+Enter starts a new line."
        rows={Math.min(6, text.split("\n").length + Math.floor(text.length / 100))}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          if (text.trim()) void send();
        }}
      />
      <Button look="lead" disabled={actions.busy} onClick={send}>
        {ACTION_LABELS.continue}
      </Button>
    </footer>
  );
}

/** Stands in the composer's place while the task is at work. */
export function LiveBar({ task }: { task: TaskView }) {
  const { actions } = useShown();
  return (
    <footer className="row">
      <StateIcon state={task.state} />
      <span className="clip">{task.stage ?? stateWords(task)}</span>
      <span className="dim end">
        {task.command === null && "The composer opens once the agent has stopped."}
      </span>
      {task.actions.includes("stop") && (
        <Button disabled={actions.busy} onClick={() => actions.onTask(task, commandFor("stop"))}>
          {ACTION_LABELS.stop}
        </Button>
      )}
    </footer>
  );
}
