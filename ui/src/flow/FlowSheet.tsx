import { Dialog } from "@base-ui/react/dialog";
import { Tabs } from "@base-ui/react/tabs";
import { useMutation, useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";
import { useState } from "react";
import { RefusalBanner, Sentence } from "../components/Banner";
import { Button } from "../components/Button";
import { Loaded } from "../components/Loaded";
import { refreshPiece } from "../engine/feed";
import { settingsQuery } from "../engine/queries";
import { useShown } from "../piece/context";
import { type SettingsView, shell } from "../shell";
import { allowed, changesOf, type Edits, edited } from "./edits";
import { FailurePreview } from "./FailurePreview";
import { PolicyChoice } from "./PolicyChoice";
import { SettingField, type SetValue } from "./SettingField";
import "./flow.css";

export default function FlowSheet({ openAt, onClose }: { openAt: string; onClose: () => void }) {
  const { piece } = useShown();
  const settings = useQuery({ ...settingsQuery(piece.id), refetchOnMount: "always" });
  const [typed, setTyped] = useState<Edits>({});
  const locked = settings.data?.locked;
  const edits = settings.data ? allowed(typed, settings.data) : {};
  const save = useMutation({
    mutationFn: () =>
      shell.configure({ of: { scope: "piece", id: piece.id }, changes: changesOf(edits) }),
    onSuccess: () => refreshPiece(piece.id).then(onClose),
  });
  const saveButton = (
    <Button look="lead" disabled={save.isPending} onClick={() => save.mutate()}>
      Save
    </Button>
  );
  return (
    <Dialog.Root open onOpenChange={onClose} disablePointerDismissal>
      <Dialog.Portal>
        <Dialog.Backdrop className="veil" />
        <Dialog.Popup className="dialog sheet">
          <div className="row baseline sheet-title">
            <Dialog.Title className="whole">Flow Configuration</Dialog.Title>
            <span className="dim clip">{`${piece.name} · ${piece.state}`}</span>
          </div>
          <Loaded query={settings} what="the settings">
            {(view) => (
              <Sections
                view={view}
                openAt={openAt}
                edits={edits}
                set={(key, value) => setTyped((before) => ({ ...before, [key]: value }))}
              />
            )}
          </Loaded>
          <div className="banners">
            <RefusalBanner error={save.error} />
          </div>
          <footer className="row">
            {locked ? (
              <>
                <Lock size={14} className="wait" />
                <span className="wait grow" role="status">
                  <Sentence text={`${locked} A few, such as the caps, can still change.`} />
                </span>
                <Button onClick={onClose}>Close</Button>
                {changesOf(edits).length > 0 && saveButton}
              </>
            ) : (
              <>
                <small className="dim grow">Most are locked once the piece is running.</small>
                <Button onClick={onClose}>Cancel</Button>
                {saveButton}
              </>
            )}
          </footer>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

type SectionsProps = { view: SettingsView; openAt: string; edits: Edits; set: SetValue };

function Sections({ view, openAt, edits, set }: SectionsProps) {
  const locked = view.locked !== null;
  const settings = view.settings.map((one) => edited(one, edits));
  const sections = [...new Set(settings.map((one) => one.section))];
  const policy = settings.find(({ key }) => key === "on_failure");
  const first = settings.find(({ key }) => key === openAt)?.section;
  const retries = settings.find(({ key }) => key === "max_retries");
  return (
    <Tabs.Root className="sheet-body" orientation="vertical" defaultValue={first}>
      <Tabs.List activateOnFocus aria-label="Sections">
        {sections.map((section) => (
          <Tabs.Tab key={section} value={section} className="button-quiet">
            {section}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      {sections.map((section) => (
        <Tabs.Panel key={section} value={section} className="scroller" tabIndex={locked ? 0 : -1}>
          {policy?.section === section ? (
            <PolicyChoice policy={policy} retries={retries} locked={locked} set={set} />
          ) : (
            <h2>{section}</h2>
          )}
          {settings
            .filter((one) => one.section === section && one !== policy && one !== retries)
            .map((one) => (
              <SettingField key={one.key} setting={one} locked={locked && !one.live} set={set} />
            ))}
          {policy?.section === section && <FailurePreview changes={changesOf(edits)} />}
        </Tabs.Panel>
      ))}
    </Tabs.Root>
  );
}
