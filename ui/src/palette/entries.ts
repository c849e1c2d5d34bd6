// What the palette offers, and how typed words narrow it down.

import type { Go, Tab } from "../app/place";
import type { Shown } from "../piece/context";
import {
  ACTION_LABELS,
  MENU_COMMANDS,
  type MenuCommand,
  type Overview,
  type PieceView,
  type TaskView,
} from "../shell";
import { pieceActionLabel } from "../text/actions";
import { capitalized, dotted } from "../text/format";
import { needsPerson, taskName } from "../text/tasks";
import { keysInWords } from "./keys";

export type Entry = { label: string; detail?: string; keys?: string; run: () => void };

const TABS: Tab[] = ["graph", "tasks", "timeline", "events", "review"];
const MOST_SHOWN = 50;

export const commandEntries = (run: (command: MenuCommand) => void): Entry[] =>
  MENU_COMMANDS.filter(([command]) => command !== "palette").map(([command, label, key]) => ({
    label,
    keys: keysInWords(key),
    run: () => run(command),
  }));

export const pieceEntries = ({ projects }: Overview, go: Go): Entry[] =>
  projects.flatMap((project) =>
    project.pieces.map(({ id, name, state }) => ({
      label: name,
      detail: dotted(project.name, state),
      run: () => go({ view: "piece", piece: id }),
    })),
  );

export const projectEntries = ({ projects }: Overview, go: Go): Entry[] =>
  projects.flatMap(({ id: project, name }) => [
    { label: `New Piece in ${name}`, run: () => go({ view: "editor", project }) },
    { label: `Settings of ${name}`, run: () => go({ view: "settings", project }) },
  ]);

export const taskEntries = (piece: PieceView, go: Go): Entry[] =>
  piece.tasks.map((task) => ({
    label: taskName(task),
    detail: dotted(piece.name, task.id !== task.title && task.id, task.state),
    run: () => go({ view: "piece", piece: piece.id, task: task.id }),
  }));

/** With no task selected, those of the tasks that wait for a person follow the piece's own. */
export function actionEntries(shown: Shown, selected: TaskView | undefined, go: Go): Entry[] {
  const { piece, actions } = shown;
  const ofPiece = (label: string, run: () => void) => ({ label, detail: piece.name, run });
  const waiting = piece.tasks.filter((task) => task !== selected && needsPerson(task));
  const canAdd = piece.state !== "done";
  return [
    ...(selected ? taskActions(shown, selected) : []),
    ...piece.actions.map((it) => ofPiece(pieceActionLabel(piece, it), () => actions.onPiece(it))),
    ...TABS.map((tab) =>
      ofPiece(`Show ${capitalized(tab)}`, () => go({ view: "piece", piece: piece.id, tab })),
    ),
    ofPiece("Configure Piece", () => shown.configure("on_failure")),
    ...(canAdd ? [ofPiece("Add Task", () => actions.setForm({ kind: "add" }))] : []),
    ...waiting.flatMap((task) => taskActions(shown, task).slice(0, 1)),
  ];
}

function taskActions({ actions, openAgent }: Shown, task: TaskView): Entry[] {
  const detail = taskName(task);
  const offered = [...task.actions, ...task.further_actions].map((action) => ({
    label: ACTION_LABELS[action],
    detail,
    run: () => void actions.press(task, action),
  }));
  const view = { label: "Open Agent View", detail, run: () => openAgent({ task: task.id }) };
  return task.attempts.length > 0 ? [...offered, view] : offered;
}

/** Those that hold every word: first where the label is it, then begins with it, then holds it. */
export function matching(entries: Entry[], typed: string): Entry[] {
  const phrase = typed.trim().toLowerCase();
  const words = phrase.split(/\s+/);
  const rank = (entry: Entry) => {
    const label = entry.label.toLowerCase();
    return [label === phrase, label.startsWith(phrase), label.includes(phrase), true].indexOf(true);
  };
  const holdsAll = ({ label, detail = "" }: Entry) => {
    const text = `${label} ${detail}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  return entries
    .filter(holdsAll)
    .sort((one, other) => rank(one) - rank(other))
    .slice(0, MOST_SHOWN);
}
