// A piece's own fields, as every way of making one edits them.

import type { PieceSpec } from "../shell";

export const BLANK_PIECE: PieceSpec = {
  name: "",
  goal: null,
  base: null,
  flow: {},
  tasks: [],
  spec_file: null,
};

/** The props that tie a field to a key of the piece. */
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
