import { Fact } from "../components/Fact";
import { FormDialog } from "../components/FormDialog";
import { MENU_COMMANDS } from "../shell";
import { ALT, shortcutLabel } from "./keys";

const GROUPS: Record<string, [what: string, keys: string][]> = {
  Anywhere: [
    ...MENU_COMMANDS.map(([, label, key]): [string, string] => [label, shortcutLabel(key)]),
    ["Next or previous piece", `${ALT} ↓ ↑`],
    ["Close the window", shortcutLabel("W")],
  ],
  "Needs You and dialogs": [
    ["Next or previous card", "↓ ↑"],
    ["A card's leading action", "Tab, Enter"],
    ["Send what you wrote", shortcutLabel("Enter")],
    ["Close a dialog", "Esc"],
  ],
  Transcripts: [
    ["Search", shortcutLabel("F")],
    ["Next match", shortcutLabel("G")],
    ["Next error", "F8"],
  ],
};

export function Shortcuts({ onClose }: { onClose: () => void }) {
  return (
    <FormDialog title="Keyboard Shortcuts" onClose={onClose}>
      <div className="shortcuts">
        {Object.entries(GROUPS).map(([heading, shortcuts]) => (
          <section key={heading}>
            <h3>{heading}</h3>
            <dl className="facts">
              {shortcuts.map(([what, keys]) => (
                <Fact key={what} name={what}>
                  <kbd>{keys}</kbd>
                </Fact>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </FormDialog>
  );
}
