import type { Field, SetValue } from "./edits";
import { controlId, SettingControl } from "./SettingControl";
import { Source } from "./SettingField";

type Props = { policy: Field; retries: Field | undefined; set: SetValue };

export function PolicyChoice({ policy, retries, set }: Props) {
  const choices = policy.control.type === "choice" ? policy.control.choices : [];
  return (
    <div role="radiogroup" aria-label={policy.label}>
      <div className="row">
        <h2>{policy.label}</h2>
        <Source setting={policy} set={set} />
      </div>
      {choices.map(({ value, label, help }) => (
        <div key={value} className="option" data-chosen={value === policy.value}>
          <label>
            <input
              type="radio"
              name={policy.key}
              checked={value === policy.value}
              disabled={policy.locked}
              onChange={() => set(policy.key, value)}
            />
            <b>{label}</b>
            <span className="dim">{help}</span>
          </label>
          {retries && value === "auto-retry" && value === policy.value && (
            <div className="row">
              <label htmlFor={controlId(retries)}>{retries.label}</label>
              <SettingControl setting={retries} set={set} />
              <Source setting={retries} set={set} />
            </div>
          )}
        </div>
      ))}
    </div>
  );
}
