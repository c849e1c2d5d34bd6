import { Tabs } from "@base-ui/react/tabs";
import type { ReactNode } from "react";
import type { Field, SetValue } from "./edits";
import { PolicyChoice } from "./PolicyChoice";
import { RoleTable, rolesOf } from "./RoleTable";
import { SettingField } from "./SettingField";
import "./flow.css";

type Props = {
  fields: Field[];
  set: SetValue;
  /** The key of a setting in the section that is open at first. */
  openAt?: string;
  /** Shown below the failure policy. */
  preview?: ReactNode;
};

export function Sections({ fields, set, openAt, preview }: Props) {
  const sections = [...new Set(fields.map((one) => one.section))];
  const first = fields.find(({ key }) => key === openAt)?.section ?? sections[0];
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
        <Tabs.Panel
          key={section}
          value={section}
          className="scroller"
          tabIndex={fields.some((one) => one.locked) ? 0 : -1}
        >
          <div className="section">
            <Section
              name={section}
              fields={fields.filter((one) => one.section === section)}
              set={set}
              preview={preview}
            />
          </div>
        </Tabs.Panel>
      ))}
    </Tabs.Root>
  );
}

function Section({ name, fields, set, preview }: Props & { name: string }) {
  const policy = fields.find(({ key }) => key === "on_failure");
  const retries = fields.find(({ key }) => key === "max_retries");
  const roles = rolesOf(fields);
  const placed = [policy, retries, ...roles.flatMap(({ agent, model }) => [agent, model])];
  return (
    <>
      {policy ? <PolicyChoice policy={policy} retries={retries} set={set} /> : <h2>{name}</h2>}
      {roles.length > 0 && <RoleTable roles={roles} set={set} />}
      {fields
        .filter((one) => !placed.includes(one))
        .map((one) => (
          <SettingField key={one.key} setting={one} set={set} />
        ))}
      {policy && preview}
    </>
  );
}
