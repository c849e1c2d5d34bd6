import { useState } from "react";
import { Button } from "../components/Button";
import { StateIcon } from "../components/State";
import { usePieceContext } from "../piece/context";
import { RebaseFirst, useMessage } from "../piece/message";
import { ActionButton } from "../piece/TaskActions";
import { WarningSigns } from "../piece/TaskNotes";
import { ACTION_LABELS, type TaskCommand, type TaskView } from "../shell";
import { accepts, isLive, stateLabel } from "../text/tasks";

const PROMPTS = {
  nudge: "Send the agent a note, without stopping it…",
  unblock: "Answer, or say what you changed…",
  continue: "Tell the agent how to go on…",
};
type MessageAction = keyof typeof PROMPTS;

function messageActionOf(task: TaskView): MessageAction | null {
  if (isLive(task)) return accepts(task, "nudge") ? "nudge" : null;
  if (accepts(task, "unblock")) return "unblock";
  return task.notice === "stopped" ? "continue" : null;
}

/**
 * The footer of the latest attempt. It shows what the task is doing, and a box to message the
 * agent.
 */
export function Composer({ task }: { task: TaskView }) {
  const [nudged, setNudged] = useState(false);
  const [action, live] = [messageActionOf(task), isLive(task)];
  if (!action && !live && task.inbox.length === 0) return null;
  const controls = live && <LiveControls task={task} />;
  return (
    <footer className="composer">
      {live && (
        <div className="row">
          <StateIcon state={task.state} />
          <span className="clip">{task.stage ?? stateLabel(task)}</span>
          <WarningSigns task={task} />
          {nudged && task.inbox.length === 0 && (
            <small className="ok end" role="status">
              Your nudge has reached the agent
            </small>
          )}
          {!action && <div className="row end">{controls}</div>}
        </div>
      )}
      {[...new Set(task.inbox)].map((note) => (
        <div key={note} className="row waiting-note">
          <StateIcon state="waiting" />
          <span className="clip" title={note}>
            {note}
          </span>
          <small className="dim end">Waiting for the agent</small>
        </div>
      ))}
      {action && (
        <div className="row message">
          <Message task={task} action={action} onSent={() => setNudged(action === "nudge")} />
          {controls}
        </div>
      )}
    </footer>
  );
}

function LiveControls({ task }: { task: TaskView }) {
  return task.actions
    .filter((action) => action !== "nudge")
    .map((action) => <ActionButton key={action} task={task} action={action} />);
}

type MessageProps = { task: TaskView; action: MessageAction; onSent: () => void };

function Message({ task, action, onSent }: MessageProps) {
  const { piece, actions } = usePieceContext();
  const [text, setText] = useMessage(piece, task);
  const [rebase, setRebase] = useState(false);
  const message = text.trim() || null;
  const commands: Record<MessageAction, TaskCommand> = {
    nudge: { action: "nudge", text: text.trim() },
    unblock: { action: "unblock", message, rebase },
    continue: { action: "continue", message },
  };
  const send = async () => {
    if (actions.busy || !(await actions.onTask(task, commands[action]))) return;
    setText("");
    onSent();
  };
  return (
    <>
      <textarea
        aria-label="Message to the agent"
        placeholder={PROMPTS[action]}
        title="Enter sends. Shift+Enter starts a new line."
        rows={Math.min(6, text.split("\n").length + Math.floor(text.length / 100))}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          if (message) void send();
        }}
      />
      {action === "unblock" && <RebaseFirst on={rebase} set={setRebase} />}
      <Button
        variant="lead"
        disabled={actions.busy || (action === "nudge" && !message)}
        onClick={send}
      >
        {ACTION_LABELS[action]}
      </Button>
    </>
  );
}
