// Form fields from a JSON schema. What has no plainer control is typed as JSON; the server checks every rule.

import { el, words } from "./dom.js";
import { t } from "./i18n.js";
import { asText, parse } from "./json.js";

const ACCEPT = { "file-handle": "", "image-handle": "image/*", "audio-handle": "audio/*" };
let count = 0;

/** The schema behind a reference, or behind "this or null". */
function plain(schema, root, depth = 8) {
  const { $ref, anyOf, oneOf, allOf, ...own } = schema;
  const branches = (anyOf ?? oneOf ?? allOf ?? []).filter((branch) => branch.type !== "null");
  const target = $ref?.split("/").slice(1).reduce((node, key) => node?.[key], root);
  const inner = target ?? (branches.length === 1 ? branches[0] : null);
  const types = [own.type ?? []].flat().filter((type) => type !== "null");
  if (types.length === 1) own.type = types[0];
  if ("const" in own) own.enum = [own.const];
  return inner && depth ? { ...plain(inner, root, depth - 1), ...own } : own;
}

function choice(values, value, label = asText) {
  const options = values.map((item) => el("option", { selected: item === value }, label(item)));
  const input = el("select", {}, el("option"), options);
  return { input, read: () => values[input.selectedIndex - 1] };
}

function typed(spec, properties, value, convert = (text) => text) {
  const input = el(spec, { ...properties, value: value == null ? "" : asText(value, 2) });
  return { input, read: () => (input.value === "" ? undefined : convert(input.value)) };
}

function number(text) {
  return /^-?[1-9]\d*$/.test(text) ? parse(text) : Number(text);
}

function json(value, { type }) {
  const convert = (text) => {
    try {
      return parse(text);
    } catch (error) {
      if (type !== "object" && type !== "array") return text; // it may well take a string
      throw new Error(t("badJson", error.message));
    }
  };
  const placeholder = { object: "{ }", array: "[ ]" }[type] ?? "";
  return typed("textarea.json", { rows: 3, spellcheck: false, placeholder }, value, convert);
}

function files(format, multiple, upload) {
  const input = el("input", { type: "file", accept: ACCEPT[format], multiple });
  const read = async () => {
    const ids = await Promise.all([...input.files].map(async (file) => (await upload(file)).id));
    return multiple && ids.length ? ids : ids[0];
  };
  return { input, read };
}

function control(schema, root, value, upload) {
  const { type, format, minimum = "", maximum = "" } = schema;
  const item = type === "array" ? plain(schema.items ?? {}, root) : {};
  if (schema.enum) return choice(schema.enum, value);
  if (type === "boolean") return choice([true, false], value, (yes) => t(yes ? "yes" : "no"));
  if (type === "integer" || type === "number") {
    const limits = { min: minimum, max: maximum, step: type === "integer" ? 1 : "any" };
    return typed("input", { type: "number", ...limits }, value, number);
  }
  if (upload && (item.format ?? format) in ACCEPT) return files(item.format ?? format, type === "array", upload);
  if (format === "date") return typed("input", { type: "date" }, value);
  if (type === "string") return typed("textarea", { rows: 1, dir: "auto" }, value);
  if (item.type === "string" && (value ?? []).every((line) => /^.+$/.test(line))) {
    const lines = (text) => text.split("\n").filter(Boolean);
    return { ...typed("textarea", { rows: 3 }, value?.join("\n"), lines), hint: "lines" };
  }
  return json(value, schema);
}

/** `read()` gives the arguments, less those left empty. Without `upload`, a file is named by its handle. */
export function buildFields(parameters, { values = {}, upload = null }) {
  const fields = Object.entries(parameters.properties ?? {}).map(([name, declared]) => {
    const schema = plain(declared, parameters);
    const value = Object.hasOwn(values, name) ? values[name] : schema.default;
    const { input, read, hint } = control(schema, parameters, value, upload);
    const required = Boolean(parameters.required?.includes(name));
    Object.assign(input, { id: `field-${count++}`, required: required && value !== "" && value !== null });
    const label = el("label", { htmlFor: input.id }, name, !required && el("small", {}, words("optional")));
    const about = [schema.description && `${schema.description} `, hint && words(hint)].filter(Boolean);
    const help = about.length > 0 && el("p.hint", { id: `${input.id}-hint` }, about);
    if (help) input.setAttribute("aria-describedby", help.id);
    return { name, read, node: el("div.field", {}, label, input, help) };
  });
  async function read() {
    const entries = [];
    for (const field of fields) {
      try {
        entries.push([field.name, await field.read()]);
      } catch (error) {
        throw new Error(`${field.name}: ${error.message}`);
      }
    }
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  return { node: el("div.fields", {}, fields.map((field) => field.node)), read };
}
