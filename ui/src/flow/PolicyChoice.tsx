import type { SettingView } from "../shell";
import { controlId, SettingControl, type SetValue, Source } from "./SettingField";

type Props = {
  policy: SettingView;
  retries: SettingView | undefined;
  locked: boolean;
  set: SetValue;
};

export function PolicyChoice({ policy, retries, locked, set }: Props) {
  const choices = policy.control.type === "choice" ? policy.control.choices : [];
  return (
    <div role="radiogroup" aria-label={policy.label}>
      <div className="row">
        <h2>{policy.label}</h2>
        <Source setting={policy} locked={locked} set={set} />
      </div>
      {choices.map(({ value, label, help }) => (
        <div key={value} className="option" data-chosen={value === policy.value}>
          <label>
            <input
              type="radio"
              name={policy.key}
              checked={value === policy.value}
              disabled={locked}
              onChange={() => set(policy.key, value)}
            />
            <b>{label}</b>
            <span className="dim">{help}</span>
          </label>
          {retries && value === "auto-retry" && value === policy.value && (
            <div className="row">
              <label htmlFor={controlId(retries)}>{retries.label}</label>
              <SettingControl setting={retries} locked={locked} set={set} />
              <Source setting={retries} locked={locked} set={set} />
            </div>
          )}
        </div>
      ))}
    </div>
  );
}
