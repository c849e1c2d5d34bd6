import type { ComponentProps } from "react";

type Input = ComponentProps<"input">;

const field = (label: string, input: Input) => (
  <label className="field">
    <span>{label}</span>
    <input spellCheck={false} {...input} />
  </label>
);

export const NameField = (input: Input) => field("Name", input);

export const BaseField = (input: Input) =>
  field("Base", { placeholder: "The current branch", ...input });
