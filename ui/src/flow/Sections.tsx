import { Tabs } from "@base-ui/react/tabs";
import { Fragment, type ReactNode } from "react";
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
  /** What to show at the end of a section, by the key of one of its settings. */
  extras?: Record<string, ReactNode>;
};

export function Sections({ fields, set, openAt, extras }: Props) {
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
              extras={extras}
            />
          </div>
        </Tabs.Panel>
      ))}
    </Tabs.Root>
  );
}

function Section({ name, fields, set, extras }: Props & { name: string }) {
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
      {fields.map(({ key }) => (
        <Fragment key={key}>{extras?.[key]}</Fragment>
      ))}
    </>
  );
}
