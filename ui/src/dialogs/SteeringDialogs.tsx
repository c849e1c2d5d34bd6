// Dialogs for the task actions that take text from the user, or show a command to run.

import { useState } from "react";
import { Paragraph } from "../components/Banner";
import { Command } from "../components/Command";

import { FormDialog } from "../components/FormDialog";

import { RebaseFirst, useMessage } from "../piece/message";
import { RETRY } from "../piece/useActions";
import { isLive } from "../text/tasks";
import { AgentFields } from "./AgentFields";
import type { TaskDialogProps } from "./props";

export function UnblockDialog({ piece, task, actions, onClose }: TaskDialogProps) {
  const [text, setText, forget] = useMessage(piece, task);
  const [rebase, setRebase] = useState(false);
  const isQuestion = task.failure?.kind === "question";
  const run = async () => {
    await actions.act(task, { action: "unblock", message: text.trim() || null, rebase });
    forget();
    onClose();
  };
  return (
    <FormDialog
      title={`Unblock Task ${task.position}`}
      text={
        isQuestion
          ? `“${task.title}” asks:`
          : `“${task.title}” cannot go on until this is put right:`
      }
      submit={{ label: "Unblock", run }}
      onClose={onClose}
    >
      <Paragraph
        className="quoted prose"
        text={task.failure?.reason ?? "It is no longer blocked."}
      />
      <label className="field">
        <span>{isQuestion ? "Your answer" : "What you changed"}</span>
        <textarea
          rows={4}
          placeholder={isQuestion ? "The task goes on with these words." : "Optional"}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
      </label>
      <div className="row">
        <RebaseFirst on={rebase} set={setRebase} />
        <small className="dim">Brings in what has landed since, and keeps its edits.</small>
      </div>
    </FormDialog>
  );
}

export function NudgeDialog({ piece, task, actions, onClose }: TaskDialogProps) {
  const [text, setText, forget] = useMessage(piece, task);
  const run = async () => {
    await actions.act(task, { action: "nudge", text: text.trim() });
    forget();
    onClose();
  };
  return (
    <FormDialog
      title={`Nudge Task ${task.position}`}
      text={
        task.actions.includes("nudge")
          ? "The note reaches the agent within its turn, after its current tool call."
          : "The note waits in the task's inbox, and reaches the agent at its next launch."
      }
      submit={{ label: "Send Nudge", disabled: !text.trim(), run }}
      onClose={onClose}
    >
      <textarea
        aria-label="Note to the agent"
        rows={4}
        placeholder="What the agent should know"
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </FormDialog>
  );
}

export function TakeOverDialog({ task, actions, onClose }: TaskDialogProps) {
  const command = task.take_over;
  const run = () => actions.act(task, { action: "take-over" });
  return (
    <FormDialog
      title={`Take Over Task ${task.position}`}
      text={
        command
          ? `“${task.title}” is stopped, and yours. Run this in a terminal:`
          : `“${task.title}” is stopped gracefully, and you get the command that opens its work in a terminal.`
      }
      submit={!command && { label: isLive(task) ? "Stop and Take Over" : "Take Over", run }}
      onClose={onClose}
    >
      {command && <Command text={command} />}
      <p className="dim">
        When you are done, <b className="plain">Land</b> hands the work back, through the gate.
      </p>
    </FormDialog>
  );
}

export function RetryWithDialog({ task, actions, onClose }: TaskDialogProps) {
  const [value, setValue] = useState({ agent: task.agent, model: "" });
  const { agent, model } = value;
  const isSameAgent = agent === task.agent;
  const choice = { agent: isSameAgent ? null : agent, model: model.trim() || null };
  const run = () => actions.act(task, { ...RETRY, ...choice }).then(onClose);
  const last = isSameAgent ? task.attempts.at(-1)?.model : null;
  return (
    <FormDialog
      title={`Retry Task ${task.position} with Another Agent or Model`}
      text="A new attempt, on top of the work so far. Your choice of model counts toward the project's model advice."
      submit={{ label: "Retry", disabled: !choice.agent && !choice.model, run }}
      onClose={onClose}
    >
      <AgentFields value={value} onChange={setValue} lastModel={last} />
    </FormDialog>
  );
}
