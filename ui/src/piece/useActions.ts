import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Question } from "../components/Confirm";
import { refreshPiece } from "../engine/feed";
import {
  ACTION_LABELS,
  type Action,
  type PieceAction,
  type PieceView,
  shell,
  type TaskCommand,
  type TaskView,
} from "../shell";
import { tasksWithIds } from "../text/tasks";
import { beforePieceAction, beforeRunAgain, beforeSkip, type Wording } from "./questions";

export type Actions = ReturnType<typeof useActions>;

/** The actions that the window has a button for. The `reprise` command has them all. */
export type ShownAction = keyof typeof ACTION_LABELS;

export const isShown = (action: Action): action is ShownAction => action in ACTION_LABELS;

export function commandFor(action: ShownAction): TaskCommand {
  if (action === "continue") return { action, message: null };
  if (action === "retry") return { action, fresh: false, agent: null, model: null };
  return { action };
}

export const RETRY_FRESH: TaskCommand = { action: "retry", fresh: true, agent: null, model: null };

/** Sends the operator's actions, asking first where one reaches far, and keeps the last refusal. */
export function useActions(piece: PieceView) {
  const [question, setQuestion] = useState<Question | null>(null);
  const request = useMutation({
    mutationFn: (work: () => Promise<unknown>) => work(),
    onSettled: () => refreshPiece(piece.id),
  });
  /** Resolves to whether the engine accepted it. */
  const send = (work: () => Promise<unknown>) =>
    request.mutateAsync(work).then(
      () => true,
      () => false,
    );
  const askThen = (wording: Wording | null, work: () => Promise<unknown>) =>
    wording ? setQuestion({ ...wording, onConfirm: () => send(work) }) : work();

  const onTask = (task: TaskView, command: TaskCommand) =>
    send(async () => {
      const target = { piece: piece.id, task: task.id };
      let wording = command.action === "again" ? beforeRunAgain(task) : null;
      if (command.action === "skip") {
        wording = beforeSkip(task, tasksWithIds(piece.tasks, await shell.getDependents(target)));
      }
      await askThen(wording, () => shell.actOnTask({ ...target, command, seen: task.revision }));
    });

  const onPiece = (action: PieceAction) =>
    send(async () =>
      askThen(beforePieceAction(piece, action), () =>
        shell.actOnPiece({ piece: piece.id, action }),
      ),
    );

  const setParallel = (value: number) =>
    send(() =>
      shell.configure({
        of: { scope: "piece", id: piece.id },
        changes: [{ key: "parallel", value }],
      }),
    );

  return {
    onTask,
    onPiece,
    setParallel,
    busy: request.isPending,
    refusal: request.error,
    dismissRefusal: request.reset,
    question,
    closeQuestion: () => setQuestion(null),
  };
}
