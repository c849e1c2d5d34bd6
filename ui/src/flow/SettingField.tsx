import { Sentence } from "../components/Banner";
import { Button } from "../components/Button";
import { Select } from "../components/Dropdown";
import { Stepper } from "../components/Stepper";
import type { Scope, SettingView, Value } from "../shell";
import { capitalized } from "../text/format";
import { asText } from "./edits";

export type SetValue = (key: string, value: Value | null) => void;
type Props = { setting: SettingView; locked: boolean; set: SetValue };

const SOURCES: Record<Scope, { from: string; use: string }> = {
  piece: { from: "Set for this piece", use: "Use the piece's" },
  project: { from: "From the project", use: "Use the project's" },
  app: { from: "From the app", use: "Use the app's" },
  default: { from: "Default", use: "Use the default" },
};

export const controlId = (setting: SettingView) => `setting-${setting.key}`;

export function SettingField(props: Props) {
  const { setting } = props;
  const { control, value } = setting;
  const chosen = control.type === "choice" && control.choices.find((one) => one.value === value);
  return (
    <div className="field setting">
      <div className="row">
        <label htmlFor={controlId(setting)}>{setting.label}</label>
        <Source {...props} />
      </div>
      <div className="row">
        <SettingControl {...props} />
        {chosen && (
          <span className="dim">
            <Sentence text={chosen.help} />
          </span>
        )}
      </div>
      <small className="dim">
        <Sentence text={setting.help} />
      </small>
    </div>
  );
}

/** Where the value comes from, and the way back to the one behind it. */
export function Source({ setting, locked, set }: Props) {
  return (
    <small className="dim end">
      {SOURCES[setting.source].from}
      {setting.source === "piece" && !locked && (
        <>
          {" · "}
          <Button look="link" onClick={() => set(setting.key, null)}>
            {SOURCES[setting.inherited_source].use}
          </Button>
        </>
      )}
    </small>
  );
}

export function SettingControl({ setting, locked, set }: Props) {
  const { key, label, control, value } = setting;
  const common = { id: controlId(setting), disabled: locked };
  const typed = {
    ...common,
    value: asText(value),
    onChange: (event: { target: { value: string } }) => set(key, event.target.value),
  };
  switch (control.type) {
    case "flag":
      return (
        <input
          {...common}
          type="checkbox"
          checked={value === true}
          onChange={(event) => set(key, event.target.checked)}
        />
      );
    case "whole":
      return (
        <Stepper
          {...common}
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
          {!control.choices.some((choice) => choice.value === value) && (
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
      return <input {...typed} className="short" spellCheck={false} />;
    case "command":
      return (
        <textarea {...typed} className="mono" rows={2} placeholder="None" spellCheck={false} />
      );
    case "list":
      return (
        <textarea
          {...typed}
          className="mono"
          rows={2}
          placeholder="One a line"
          spellCheck={false}
        />
      );
  }
}
