import { useState } from "react";
import { Button } from "../components/Button";
import { Select } from "../components/Dropdown";
import { asText, type Edits, type SetValue } from "../flow/edits";
import type { ProfileSettings, ProfileView } from "../shell";
import "./settings.css";

type Key = keyof ProfileSettings;

const FIELDS: Record<Key, { label: string; hint: string }> = {
  command: { label: "Command", hint: "The usual one" },
  config_dir: { label: "Config folder", hint: "Its usual one" },
  model: { label: "Default model", hint: "The CLI's own choice" },
  env: { label: "Variables", hint: "One a line: NAME=VALUE, or NAME=$OTHER for a key" },
};
const KEYS = Object.keys(FIELDS) as Key[];
const UNSET: ProfileSettings = { command: null, config_dir: null, env: [], model: null };

type Props = { profiles: ProfileView[]; edits: Edits; set: SetValue };

/** A profile exists while one of its fields is set, so adding and removing are edits like any other. */
export function Profiles({ profiles, edits, set }: Props) {
  const typed = Object.entries(edits).filter(([key, value]) => key.includes("@") && value !== null);
  const names = new Set(typed.map(([key]) => key.slice(0, key.lastIndexOf("."))));
  const added = [...names]
    .filter((name) => !profiles.some(({ agent }) => agent === name))
    .map((agent) => ({ agent, label: agent, is_built_in: false, settings: UNSET }));
  const isRemoved = ({ agent }: ProfileView) =>
    KEYS.every((key) => edits[`${agent}.${key}`] === null);
  return (
    <>
      <div className="profiles">
        {[...profiles.filter((profile) => !isRemoved(profile)), ...added].map((profile) => (
          <Profile
            key={profile.agent}
            profile={profile}
            isNew={added.some((it) => it === profile)}
            edits={edits}
            set={set}
          />
        ))}
      </div>
      <AddProfile profiles={profiles} set={set} />
    </>
  );
}

function Profile({
  profile,
  isNew,
  edits,
  set,
}: Omit<Props, "profiles"> & { profile: ProfileView; isNew: boolean }) {
  const { agent, label, is_built_in, settings } = profile;
  const [opensAtFirst] = useState(isNew);
  const bind = (key: Key) => {
    const edit = edits[`${agent}.${key}`];
    return {
      value: asText(edit === undefined ? settings[key] : edit),
      placeholder: key === "command" && agent.startsWith("acp@") ? "goose acp" : FIELDS[key].hint,
      spellCheck: false,
      onChange: ({ target }: { target: { value: string } }) => set(`${agent}.${key}`, target.value),
    };
  };
  const remove = () => {
    for (const key of KEYS) set(`${agent}.${key}`, null);
  };
  return (
    <details open={opensAtFirst} aria-label={label}>
      <summary>
        <b>{label}</b> {label !== agent && <code className="dim">{agent}</code>}
      </summary>
      <div className="profile-fields">
        {KEYS.map((key) => (
          <label key={key} className={`field profile-${key}`} htmlFor={`${agent}.${key}`}>
            <span>{FIELDS[key].label}</span>
            {key === "env" ? (
              <textarea id={`${agent}.${key}`} className="mono" rows={2} {...bind(key)} />
            ) : (
              <input id={`${agent}.${key}`} {...bind(key)} />
            )}
          </label>
        ))}
        {!is_built_in && (
          <div>
            <Button onClick={remove}>Remove Profile</Button>
          </div>
        )}
      </div>
    </details>
  );
}

function AddProfile({ profiles, set }: Omit<Props, "edits">) {
  const [kind, setKind] = useState("claude");
  const [name, setName] = useState("");
  const agent = `${kind}@${name.trim().toLowerCase()}`;
  const add = () => {
    if (kind === "acp") set(`${agent}.command`, "");
    else set(`${agent}.config_dir`, `~/.${agent.replace("@", "-")}`);
    setName("");
  };
  return (
    <div className="field setting">
      <div className="row">
        <Select
          aria-label="Kind of profile"
          value={kind}
          onChange={(event) => setKind(event.target.value)}
        >
          {profiles
            .filter((profile) => profile.is_built_in)
            .map(({ agent, label }) => (
              <option key={agent} value={agent}>
                {label}
              </option>
            ))}
          <option value="acp">Another ACP agent</option>
        </Select>
        <input
          aria-label="Name of the profile"
          placeholder="A name, such as work"
          spellCheck={false}
          value={name}
          onChange={(event) => setName(event.target.value)}
        />
        <Button disabled={!name.trim() || profiles.some((it) => it.agent === agent)} onClick={add}>
          Add Profile
        </Button>
      </div>
      <small className="dim">
        For a second account, give it a config folder of its own, and log in there with the CLI.
      </small>
    </div>
  );
}
