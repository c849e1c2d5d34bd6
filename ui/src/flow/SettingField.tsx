import { TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import type { Scope } from "../shell";
import type { Field } from "./edits";
import { type ControlProps, controlId, SettingControl } from "./SettingControl";

const SOURCES: Record<Scope, { own: string; from: string; use: string }> = {
  piece: { own: "Set for this piece", from: "From the piece", use: "Use the piece's" },
  project: { own: "Set for this project", from: "From the project", use: "Use the project's" },
  app: { own: "Set for the app", from: "From the app", use: "Use the app's" },
  default: { own: "Default", from: "Default", use: "Use the default" },
};

export const sourceLabel = ({ source, own }: Field) => SOURCES[source][own ? "own" : "from"];

export function SettingField(props: ControlProps) {
  const { setting } = props;
  const { control, value } = setting;
  const chosen = control.type === "choice" && control.choices.find((one) => one.value === value);
  const isTick = control.type === "flag" && setting.inherited !== null;
  return (
    <div className="field setting">
      <div className="row">
        {isTick && <SettingControl {...props} />}
        <label htmlFor={controlId(setting)}>{setting.label}</label>
        <Source {...props} />
      </div>
      {!isTick && (
        <div className="row">
          <SettingControl {...props} />
          {chosen && (
            <span className="dim">
              <TextWithCode text={chosen.help} />
            </span>
          )}
        </div>
      )}
      <small className="dim">
        <TextWithCode text={setting.help} />
      </small>
    </div>
  );
}

/** Shows which scope the value comes from, with a button to use the inherited value. */
export function Source({ setting, set }: ControlProps) {
  return (
    <small className="dim end">
      {sourceLabel(setting)}
      {setting.own && !setting.locked && (
        <>
          {" · "}
          <Button variant="link" onClick={() => set(setting.key, null)}>
            {SOURCES[setting.inherited_source].use}
          </Button>
        </>
      )}
    </small>
  );
}
