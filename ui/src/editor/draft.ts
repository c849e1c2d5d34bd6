// Helpers for the piece's own fields, shared by the three ways to create a piece.

import type { PieceSpec } from "../shell";

export const BLANK_PIECE: PieceSpec = {
  name: "",
  goal: null,
  base: null,
  flow: {},
  tasks: [],
  spec_file: null,
};

/** Returns a function that gives the props to bind an input to a key of the piece. */
export const fieldBinder =
  (spec: PieceSpec, set: (spec: PieceSpec) => void) => (key: "name" | "goal" | "base") => ({
    value: spec[key] ?? "",
    onChange: (event: { target: { value: string } }) => set({ ...spec, [key]: event.target.value }),
  });

export const trimmed = (spec: PieceSpec): PieceSpec => ({
  ...spec,
  name: spec.name.trim(),
  goal: spec.goal?.trim() || null,
  base: spec.base?.trim() || null,
});
