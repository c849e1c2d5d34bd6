import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Confirmation } from "../components/Confirm";
import { useRefusal } from "../components/useRefusal";
import { refreshPiece } from "../engine/feed";
import {
  type Action,
  type Agent,
  call,
  type PieceAction,
  type PieceView,
  type SettingsOf,
  type TaskCommand,
  type TaskEdit,
  type TaskView,
  type TurnRequest,
  type Value,
} from "../shell";
import { openPlan } from "../text/sprints";
import { type TaskRef, tasksWithIds } from "../text/tasks";
import {
  beforeDelete,
  beforePieceAction,
  beforePurge,
  beforeRemove,
  beforeSkip,
  beforeTaskAction,
  type ConfirmationText,
} from "./confirmations";

export type Actions = ReturnType<typeof useActions>;

/** A dialog that asks for input, and not only for a confirmation. */
export type Form =
  | {
      kind: "unblock" | "nudge" | "take-over" | "retry-with" | "edit" | "edit-proposal";
      task: string;
    }
  | { kind: "restore"; task: string; snapshot: string; name: string }
  | {
      kind:
        | "add"
        | "models"
        | "replan"
        | "edit-plan"
        | "plans"
        | "breaker"
        | "export"
        | "continue-with"
        | "start-later";
      task?: undefined;
    };

export const RETRY = { action: "retry", fresh: false, agent: null, model: null } as const;

type Operation = () => Promise<unknown>;

/** Sends the user's actions, asks first where one has wide effects, and keeps the last refusal. */
export function useActions(piece: PieceView, afterwards?: () => Promise<unknown>) {
  const [confirmation, setConfirmation] = useState<Confirmation | null>(null);
  const [form, setForm] = useState<Form | null>(null);
  const request = useMutation({ mutationFn: (operation: Operation) => operation() });

  const refusal = useRefusal(request.error, [
    piece.state,
    piece.actions,
    piece.gate,
    piece.tasks.length,
    openPlan(piece)?.tasks,
  ]);

  /** Resolves to whether the engine accepted it. */
  const send = (operation: Operation) =>
    request.mutateAsync(operation).then(
      () => true,
      () => false,
    );
  const thenRefresh = (change: Promise<unknown>) =>
    change.finally(() => Promise.all([refreshPiece(piece.id), afterwards?.()]));
  const confirmThen = (wording: ConfirmationText | null, operation: Operation) => {
    if (wording) setConfirmation({ ...wording, onConfirm: () => send(operation) });
    else void send(operation);
  };

  // These two reject with the refusal, for a form to show.
  const act = (task: TaskView, command: TaskCommand) =>
    thenRefresh(
      call("ActOnTask", { piece: piece.id, task: task.id, command, seen: task.revision }),
    );
  const editTasks = (edit: TaskEdit) => thenRefresh(call("EditTasks", { piece: piece.id, edit }));

  const skip = (task: TaskView) =>
    send(async () => {
      const ids = await call("GetDependents", { piece: piece.id, task: task.id });
      confirmThen(beforeSkip(task, tasksWithIds(piece.tasks, ids)), () =>
        act(task, { action: "skip" }),
      );
    });

  /** Does what a click on the action's button should do. */
  const press = (task: TaskView, action: Action) => {
    switch (action) {
      case "unblock":
      case "nudge":
      case "take-over":
        return setForm({ kind: action, task: task.id });
      case "skip":
        return skip(task);
      case "continue":
        return send(() => act(task, { action, message: null }));
      case "retry":
        return send(() => act(task, RETRY));
      default:
        return confirmThen(beforeTaskAction(task, action), () => act(task, { action }));
    }
  };

  return {
    act,
    editTasks,
    press,
    onTask: (task: TaskView, command: TaskCommand) => send(() => act(task, command)),
    onPiece: (action: PieceAction) =>
      confirmThen(beforePieceAction(piece, action), () =>
        thenRefresh(call("ActOnPiece", { piece: piece.id, action })),
      ),
    removeTask: (task: TaskRef) =>
      confirmThen(beforeRemove(piece, task), () => editTasks({ edit: "remove", id: task.id })),
    deletePiece: (leave: () => void) =>
      confirmThen(beforeDelete(piece), () =>
        thenRefresh(call("DeletePiece", { piece: piece.id }).then(leave)),
      ),
    purgePiece: (leave: () => void) =>
      send(async () =>
        confirmThen(beforePurge(piece, await call("GetPurge", { piece: piece.id })), () =>
          thenRefresh(call("DeletePiece", { piece: piece.id, purge: true }).then(leave)),
        ),
      ),
    /** Changes a setting that can change while the piece runs. */
    setLive: (key: string, value: Value, of: SettingsOf = { scope: "piece", id: piece.id }) =>
      send(() => thenRefresh(call("Configure", { of, changes: [{ key, value }] }))),
    continueWith: (agent: Agent | null, model: string | null) =>
      thenRefresh(call("Reassign", { piece: piece.id, agent, model, all_failed: false })),
    queue: (turn: TurnRequest) => thenRefresh(call("QueuePiece", { piece: piece.id, turn })),
    replan: (feedback: string | null) => thenRefresh(call("Replan", { piece: piece.id, feedback })),
    /**
     * Sends any other request, so that its refusal shows in the same place as those of the actions.
     */
    send,
    busy: request.isPending,
    refusal,
    dismissRefusal: request.reset,
    confirmation,
    closeConfirmation: () => setConfirmation(null),
    form,
    setForm,
  };
}
