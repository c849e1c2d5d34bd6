import { Select } from "../components/Dropdown";
import { Stepper } from "../components/Stepper";
import type { SprintPhase } from "../shell";
import { capitalized } from "../text/format";
import { asText, type Field, type SetValue } from "./edits";

export type ControlProps = {
  setting: Field;
  set: SetValue;
  /** The text that is shown when there is no value. */
  unset?: string;
};

const PHASES: SprintPhase[] = ["spec", "architecture", "plan", "build", "integrate"];

export const controlId = (setting: Field) => `setting-${setting.key}`;

export function SettingControl({ setting, set, unset }: ControlProps) {
  const { key, label, control, value, inherited, locked } = setting;
  const common = { id: controlId(setting), disabled: locked, "aria-label": label };
  const typed = {
    ...common,
    value: asText(value),
    // Empty text overrides an inherited value. If nothing is inherited, it unsets the key.
    onChange: ({ target }: { target: { value: string } }) =>
      set(key, target.value === "" && inherited === null ? null : target.value),
  };
  if (key === "phases") return <Phases setting={setting} set={set} />;
  switch (control.type) {
    case "flag":
      return inherited === null ? (
        <Select {...typed}>
          <option value="">Automatic</option>
          <option value="true">On</option>
          <option value="false">Off</option>
        </Select>
      ) : (
        <input
          {...common}
          type="checkbox"
          checked={typed.value === "true"}
          onChange={(event) => set(key, event.target.checked)}
        />
      );
    case "whole":
      return inherited === null ? (
        <input {...typed} className="short" inputMode="numeric" placeholder="None" />
      ) : (
        <Stepper
          id={common.id}
          disabled={locked}
          label={label}
          value={typeof value === "number" ? value : null}
          min={control.min}
          max={control.max}
          onCommit={(next) => set(key, next)}
        />
      );
    case "choice":
      return (
        <Select {...typed}>
          {inherited === null && <option value="">{unset}</option>}
          {value !== null && !control.choices.some((choice) => choice.value === value) && (
            <option value={typed.value}>{capitalized(typed.value)}</option>
          )}
          {control.choices.map((choice) => (
            <option key={choice.value} value={choice.value}>
              {choice.label}
            </option>
          ))}
        </Select>
      );
    case "text":
      return (
        <input {...typed} className="short" placeholder={unset ?? "None"} spellCheck={false} />
      );
    case "secret":
      return (
        <input
          {...typed}
          className="mono grow"
          value={setting.isEdited ? typed.value : ""}
          placeholder={typed.value || "None"}
          autoComplete="off"
          spellCheck={false}
        />
      );
    case "command":
    case "list":
      return (
        <textarea
          {...typed}
          className="mono"
          rows={Math.min(6, Math.max(2, typed.value.split("\n").length))}
          placeholder={control.type === "list" ? "One a line" : "None"}
          spellCheck={false}
        />
      );
  }
}

function Phases({ setting: { key, label, value, locked }, set }: ControlProps) {
  const isChosen = (phase: string) => Array.isArray(value) && value.includes(phase);
  const toggle = (toggled: SprintPhase) => {
    const phases = PHASES.filter((phase) => isChosen(phase) !== (phase === toggled));
    set(key, phases.length > 0 ? phases : null);
  };
  return (
    <fieldset className="row buttons phase-choice" aria-label={label} disabled={locked}>
      {PHASES.map((phase) => (
        <label key={phase} className="row" data-chosen={isChosen(phase)}>
          <input
            type="checkbox"
            checked={isChosen(phase)}
            disabled={locked}
            onChange={() => toggle(phase)}
          />
          <span>{capitalized(phase)}</span>
        </label>
      ))}
    </fieldset>
  );
}
