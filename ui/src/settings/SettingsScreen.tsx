import type { Navigate } from "../app/route";
import { RefusalBanner } from "../components/Banner";
import { Button } from "../components/Button";
import { Select } from "../components/Dropdown";
import { Loaded } from "../components/Loaded";
import { useRetainedState } from "../components/useRetainedState";
import type { Edits, Field } from "../flow/edits";
import { Sections } from "../flow/Sections";
import { useSettings } from "../flow/useSettings";
import { desktop, type Overview, type ProjectId, type SettingsOf } from "../shell";
import { count } from "../text/format";
import { Browsers } from "./Browsers";
import { Profiles } from "./Profiles";
import { StartAtLogin } from "./StartAtLogin";
import { TestNotice } from "./TestNotice";

type Props = { overview: Overview; project?: ProjectId; navigate: Navigate };

export function SettingsScreen({ overview: { projects }, project, navigate }: Props) {
  const shown = projects.find(({ id }) => id === project);
  const choose = (id: string) =>
    navigate({ view: "settings", project: projects.find((one) => String(one.id) === id)?.id });
  return (
    <div className="screen untabbed">
      <header className="row">
        <h1>Settings</h1>
        <Select
          aria-label="Settings of"
          value={shown?.id ?? ""}
          onChange={(event) => choose(event.target.value)}
        >
          <option value="">The app</option>
          {projects.map(({ id, name }) => (
            <option key={id} value={id}>
              {`Project ${name}`}
            </option>
          ))}
        </Select>
        <span className="dim clip" title={shown?.path}>
          {shown
            ? "For its pieces, unless a piece sets its own."
            : "For every project, unless a project or a piece sets its own."}
        </span>
      </header>
      <Form key={shown?.id} of={shown ? { scope: "project", id: shown.id } : { scope: "app" }} />
    </div>
  );
}

const isOfUse = ({ section }: Field) => desktop !== null || section !== "Desktop";

function Form({ of }: { of: SettingsOf }) {
  const [typed, setTyped] = useRetainedState<Edits>(`settings/${JSON.stringify(of)}`, () => ({}));
  const { query, fields, changes, set, save } = useSettings(of, typed, setTyped);
  const isChanged = changes.length > 0;
  const appExtras = {
    notify_command: (
      <>
        <TestNotice saveFirst={async () => isChanged && save.mutateAsync()} />
        <Browsers />
      </>
    ),
    // A browser has no section for the desktop.
    [desktop ? "editor" : "max_agents"]: <StartAtLogin />,

    codex_path: <Profiles profiles={query.data?.profiles ?? []} edits={typed} set={set} />,
  };
  const discard = () => {
    save.reset();
    setTyped({});
  };
  return (
    <>
      <Loaded query={query} what="the settings">
        {() => (
          <Sections
            fields={fields.filter(isOfUse)}
            set={set}
            extras={of.scope === "app" ? appExtras : undefined}
          />
        )}
      </Loaded>
      <div className="banners">
        <RefusalBanner error={save.error} />
      </div>
      <footer className="row">
        <span className="dim grow clip" role="status">
          {isChanged
            ? `${count(changes.length, "change")} not saved yet`
            : `${save.isSuccess ? "Saved. " : ""}A running piece keeps the settings that it started with.`}
        </span>
        {isChanged && <Button onClick={discard}>Discard</Button>}
        <Button
          variant="lead"
          disabled={!isChanged || save.isPending}
          onClick={() => save.mutate()}
        >
          Save
        </Button>
      </footer>
    </>
  );
}
