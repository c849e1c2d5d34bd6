// Checks a log of the mock forge. The mock leaves out the fields that Reprise does not read, so each
// field that is there must be described, with its type, but none of a reply is required.

import { readFileSync } from "node:fs";
import { validate } from "@octokit/graphql-schema";

const file = new URL(
  "node_modules/@octokit/openapi/generated/api.github.com.json",
  import.meta.url,
);
const description = JSON.parse(readFileSync(file, "utf8"));

const resolve = (node) =>
  node.$ref
    ? resolve(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((at, key) => at[key], description),
      )
    : node;
const typeOf = (value) =>
  Array.isArray(value) ? "array" : Number.isInteger(value) ? "integer" : typeof value;

function faultsOf(value, node, at) {
  const schema = resolve(node);
  const choices = schema.oneOf ?? schema.anyOf ?? schema.allOf;
  if (value === null) return schema.nullable ? [] : [`${at} cannot be null`];
  if (choices)
    return choices.map((it) => faultsOf(value, it, at)).sort((a, b) => a.length - b.length)[0];
  if (schema.type && schema.type !== typeOf(value)) return [`${at} is no ${schema.type}`];
  if (schema.enum && !schema.enum.includes(value)) return [`${at} cannot be ${value}`];
  if (schema.type === "array")
    return value.flatMap((item) => faultsOf(item, schema.items, `${at}[]`));
  if (typeof value !== "object") return [];
  const field = ([key, item]) =>
    schema.properties?.[key]
      ? faultsOf(item, schema.properties[key], `${at}.${key}`)
      : [`${at}.${key} is unknown`];
  return Object.entries(value).flatMap(field);
}

function check({ method, path, query, body, status, reply }) {
  if (path === "/graphql") return validate(body.query).map(({ message }) => message);
  const fits = (template) => new RegExp(`^${template.replace(/{\w+}/g, "[^/]+")}$`).test(path);
  const template = Object.keys(description.paths).find(
    (it) => fits(it) && description.paths[it][method.toLowerCase()],
  );
  if (!template) return [`${method} ${path} is unknown`];
  const {
    parameters = [],
    requestBody,
    responses,
  } = description.paths[template][method.toLowerCase()];
  const at = `${method} ${template}`;
  const parameter = ([name, value]) => {
    const known = parameters.map(resolve).find((it) => it.in === "query" && it.name === name);
    return known && (known.schema.enum?.includes(value) ?? true)
      ? []
      : [`${at} takes no ${name}=${value}`];
  };
  const json = (part) => resolve(part).content["application/json"].schema;
  const missing = body
    ? (resolve(json(requestBody)).required ?? []).filter((key) => !(key in body))
    : [];
  return [
    ...Object.entries(query).flatMap(parameter),
    ...missing.map((key) => `${at} needs ${key}`),
    ...(body ? faultsOf(body, json(requestBody), `${at} request`) : []),
    ...(status < 400 && !responses[status] ? [`${at} never answers ${status}`] : []),
    ...(status < 300 && responses[status]
      ? faultsOf(reply, json(responses[status]), `${at} reply`)
      : []),
  ];
}

const exchanges = readFileSync(process.argv[2], "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const isOfApi = ({ path, reply }) =>
  !/^\/(api\/v4|storage)\//.test(path) && !String(reply).startsWith("<html>");
const checked = exchanges.filter(isOfApi);
const faults = new Set(checked.flatMap(check));
for (const fault of faults) console.error(fault);
console.log(`${checked.length} exchanges were checked, with ${faults.size} faults.`);
process.exitCode = faults.size > 0 || checked.length === 0 ? 1 : 0;
