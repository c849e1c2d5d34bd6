import { X } from "lucide-react";
import { TextWithCode } from "../components/Banner";
import { Button } from "../components/Button";
import type { Field, SetValue } from "./edits";
import { SettingControl } from "./SettingControl";
import { sourceLabel } from "./SettingField";

type Role = { name: string; agent: Field; model: Field };

const PROMPTS = "A project can also give a role its own prompt, in `.reprise/prompts`.";

/** Finds the roles, each of which has a choice of agent and a model's name. */
export const rolesOf = (fields: Field[]): Role[] =>
  fields.flatMap((agent) => {
    if (agent.role === null || agent.control.type !== "choice") return [];
    const model = fields.find((other) => other.role === agent.role && other !== agent);
    return model ? [{ name: agent.role, agent, model }] : [];
  });

export function RoleTable({ roles, set }: { roles: Role[]; set: SetValue }) {
  return (
    <>
      <p className="dim">
        A reviewer or the verdict that you leave unset follows Reviewers, and all else follows the
        Agent section. <TextWithCode text={PROMPTS} />
      </p>
      <table className="roles">
        <thead>
          <tr>
            <th scope="col">Role</th>
            <th scope="col">Agent</th>
            <th scope="col">Model</th>
            <th scope="col">Source</th>
          </tr>
        </thead>
        <tbody>
          {roles.map((role) => (
            <Row key={role.name} {...role} set={set} />
          ))}
        </tbody>
      </table>
    </>
  );
}

function Row({ name, agent, model, set }: Role & { set: SetValue }) {
  const given = [agent, model].filter((one) => one.value !== null);
  const own = given.find((one) => one.own && !one.locked);
  return (
    <tr>
      <th scope="row">{name}</th>
      {[agent, model].map((setting) => (
        <td key={setting.key} title={setting.help.replaceAll("`", "")}>
          <SettingControl setting={setting} set={set} unset="Unset" />
        </td>
      ))}
      <td>
        <div className="row">
          <small className="dim">
            {[...new Set(given.map(sourceLabel))].join(", ") || "Default"}
          </small>
          {own && (
            <Button
              variant="quiet"
              className="more end"
              aria-label={`Unset ${name}`}
              title="Unset"
              onClick={() => {
                set(agent.key, null);
                set(model.key, null);
              }}
            >
              <X size={12} />
            </Button>
          )}
        </div>
      </td>
    </tr>
  );
}
