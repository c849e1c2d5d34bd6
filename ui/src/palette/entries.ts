// What the palette offers, and how typed words narrow it down.

import { type Navigate, TABS } from "../app/route";
import type { PieceContextValue } from "../piece/context";
import {
  ACTION_LABELS,
  MENU_COMMANDS,
  type MenuCommand,
  type Overview,
  type PieceView,
  type TaskView,
} from "../shell";
import { pieceActionLabel } from "../text/actions";
import { capitalized, joinFacts } from "../text/format";
import { needsUser, taskName } from "../text/tasks";
import { shortcutLabel } from "./keys";

export type PaletteEntry = { label: string; detail?: string; keys?: string; run: () => void };

const MAX_SHOWN = 50;

export const commandEntries = (run: (command: MenuCommand) => void): PaletteEntry[] =>
  MENU_COMMANDS.filter(([command]) => command !== "palette").map(([command, label, key]) => ({
    label,
    keys: shortcutLabel(key),
    run: () => run(command),
  }));

export const pieceEntries = ({ projects }: Overview, navigate: Navigate): PaletteEntry[] =>
  projects.flatMap((project) =>
    project.pieces.map(({ id, name, state }) => ({
      label: name,
      detail: joinFacts(project.name, state),
      run: () => navigate({ view: "piece", piece: id }),
    })),
  );

export const projectEntries = ({ projects }: Overview, navigate: Navigate): PaletteEntry[] =>
  projects.flatMap(({ id: project, name }) => [
    { label: `New Piece in ${name}`, run: () => navigate({ view: "editor", project }) },
    { label: `Settings of ${name}`, run: () => navigate({ view: "settings", project }) },
  ]);

export const taskEntries = (piece: PieceView, navigate: Navigate): PaletteEntry[] =>
  piece.tasks.map((task) => ({
    label: taskName(task),
    detail: joinFacts(piece.name, task.id !== task.title && task.id, task.state),
    run: () => navigate({ view: "piece", piece: piece.id, task: task.id }),
  }));

/**
 * Lists the actions of the selected task, then those of the piece, then the leading one of each
 * other task that waits for the user.
 */
export function actionEntries(
  context: PieceContextValue,
  selected: TaskView | undefined,
  navigate: Navigate,
): PaletteEntry[] {
  const { piece, actions } = context;
  const ofPiece = (label: string, run: () => void) => ({ label, detail: piece.name, run });
  const waiting = piece.tasks.filter((task) => task !== selected && needsUser(task));
  const canAdd = piece.state !== "done";
  return [
    ...(selected ? taskActions(context, selected) : []),
    ...piece.actions.map((it) => ofPiece(pieceActionLabel(piece, it), () => actions.onPiece(it))),
    ...TABS.map((tab) =>
      ofPiece(`Show ${capitalized(tab)}`, () => navigate({ view: "piece", piece: piece.id, tab })),
    ),
    ofPiece("Configure Piece", () => context.configure("on_failure")),
    ...(canAdd ? [ofPiece("Add Task", () => actions.setForm({ kind: "add" }))] : []),
    ...waiting.flatMap((task) => taskActions(context, task).slice(0, 1)),
  ];
}

function taskActions({ actions, openAgent }: PieceContextValue, task: TaskView): PaletteEntry[] {
  const detail = taskName(task);
  const offered = [...task.actions, ...task.further_actions].map((action) => ({
    label: ACTION_LABELS[action],
    detail,
    run: () => void actions.press(task, action),
  }));
  const view = { label: "Open Agent View", detail, run: () => openAgent({ task: task.id }) };
  return task.attempts.length > 0 ? [...offered, view] : offered;
}

/**
 * Returns the entries that contain every typed word. Labels that equal the text come first, then
 * those that start with it, then those that contain it.
 */
export function matching(entries: PaletteEntry[], typed: string): PaletteEntry[] {
  const phrase = typed.trim().toLowerCase();
  const words = phrase.split(/\s+/);
  const rank = (entry: PaletteEntry) => {
    const label = entry.label.toLowerCase();
    return [label === phrase, label.startsWith(phrase), label.includes(phrase), true].indexOf(true);
  };
  const hasAllWords = ({ label, detail = "" }: PaletteEntry) => {
    const text = `${label} ${detail}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  return entries
    .filter(hasAllWords)
    .sort((one, other) => rank(one) - rank(other))
    .slice(0, MAX_SHOWN);
}
