// Form fields from a JSON schema. What has no plainer control is typed as JSON; the server checks every rule.

import { el, words } from "./dom.js";
import { Failure } from "./failure.js";
import { t } from "./i18n.js";
import { asText, isRecord, isScalar, parseTyped } from "./json.js";

const ACCEPT = { "file-handle": "", "image-handle": "image/*", "audio-handle": "audio/*" };
const NUMERIC = ["integer", "number"];
const DEEPEST = 4; // levels of nested fields, since a schema may refer to itself
let count = 0;

/** The schema behind a reference, or behind "this or null". */
function plain(schema, root, depth = 8) {
  const { $ref, anyOf, oneOf, allOf, ...own } = schema;
  const branches = (anyOf ?? oneOf ?? allOf ?? []).filter((branch) => branch.type !== "null");
  const target = $ref?.split("/").slice(1).reduce((node, key) => node?.[key], root);
  const inner = target ?? (branches.length === 1 ? branches[0] : null);
  const types = [own.type ?? []].flat().filter((type) => type !== "null");
  if (types.length === 1) own.type = types[0];
  if (branches.length > 1) own.anyOf = branches;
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
  // JSON wants one digit, and no more zeros, before the point.
  const digits = text.trim().replace(/^(-?)0*(?=\d)/, "$1").replace(/^(-?)\./, (_, sign) => `${sign}0.`);
  return /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i.test(digits) ? parseTyped(digits) : text;
}

/** Such as a `Decimal`. What a number would change, like 1.50 or 007, stays text. */
function numberOrText(text) {
  return asText(number(text)) === text ? number(text) : text;
}

/** How to read a value of this schema from a line of text, if that can be done. */
function lineReader(schema) {
  const types = (schema.anyOf ?? [schema]).flatMap((branch) => branch.type).filter((type) => type !== "null");
  if (types.length === 0) return null;
  if (types.every((type) => type === "string")) return (text) => text;
  if (types.every((type) => NUMERIC.includes(type))) return number;
  return types.every((type) => type === "string" || NUMERIC.includes(type)) ? numberOrText : null;
}

function lines(items, readLine) {
  const convert = (text) => text.split("\n").filter(Boolean).map(readLine);
  const text = items?.map((item) => asText(item)).join("\n");
  return { ...typed("textarea", { rows: 3 }, text, convert), hint: "lines" };
}

const fitsALine = (item) => item !== null && isScalar(item) && /^.+$/.test(asText(item));

function json(value, { type }) {
  const convert = (text) => {
    try {
      return parseTyped(text);
    } catch (error) {
      if (type !== "object" && type !== "array") return text; // it may well take a string
      throw new Failure("badJson", { detail: error.message });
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
  if (NUMERIC.includes(type)) {
    const limits = { min: minimum, max: maximum, step: type === "integer" ? 1 : "any" };
    return typed("input", { type: "number", ...limits }, value, number);
  }
  if (upload && (item.format ?? format) in ACCEPT) return files(item.format ?? format, type === "array", upload);
  if (format === "date") return typed("input", { type: "date" }, value);
  if (lineReader(schema)) return typed("textarea", { rows: 1, dir: "auto" }, value, lineReader(schema));
  if (lineReader(item) && (value ?? []).every(fitsALine)) return lines(value, lineReader(item));
  return json(value, schema);
}

function caption(tag, name, required) {
  return el(tag, {}, name, !required && el("small", {}, words("optional")));
}

function single(name, schema, value, required, { root, upload, mayBeEmpty }) {
  const { input, read, hint } = control(schema, root, value, upload);
  const isList = schema.type === "array";
  input.id = `field-${count++}`;
  input.required = required && !mayBeEmpty && !isList && value !== "" && value !== null;
  const label = Object.assign(caption("label", name, required), { htmlFor: input.id });
  const about = [schema.description && `${schema.description} `, hint && words(hint)].filter(Boolean);
  const help = about.length > 0 && el("p.hint", { id: `${input.id}-hint` }, about);
  if (help) input.setAttribute("aria-describedby", help.id);
  const empty = isList && (required || value) ? [] : undefined;
  return { node: el("div.field", {}, label, input, help), read: async () => (await read()) ?? empty };
}

/** A model inside the arguments. If it is optional, emptying all its fields leaves it out. */
function nested(name, schema, value, required, form) {
  const inner = { root: form.root, depth: form.depth + 1, mayBeEmpty: form.mayBeEmpty || !required };
  const fields = group(schema, value ?? {}, inner);
  const help = schema.description && el("p.hint", {}, schema.description);
  const node = el("fieldset.field", {}, caption("legend", name, required), help, fields.node);
  const undeclared = Object.entries(value ?? {}).filter(([key]) => !Object.hasOwn(schema.properties, key));
  const read = async () => {
    const isEmpty = [...node.elements].every((input) => !input.value);
    if (isEmpty && !required) return undefined;
    return { ...Object.fromEntries(undeclared), ...(await fields.read()) };
  };
  return { node, read };
}

function field(name, schema, value, required, form) {
  const isModel = schema.properties && form.depth < DEEPEST && (value == null || isRecord(value));
  const { node, read } = (isModel ? nested : single)(name, schema, value, required, form);
  // A value that nobody touched is passed on as it came, so its trip through a field cannot alter it.
  let mustRead = required && value === undefined;
  node.addEventListener("input", () => (mustRead = true));
  return { name, node, read: () => (mustRead ? read() : value) };
}

function group(parent, values, form) {
  const fields = Object.entries(parent.properties ?? {}).map(([name, declared]) => {
    const schema = plain(declared, form.root);
    const value = Object.hasOwn(values, name) ? values[name] : schema.default;
    return field(name, schema, value, Boolean(parent.required?.includes(name)), form);
  });
  async function read() {
    const entries = [];
    for (const { name, read } of fields) {
      try {
        entries.push([name, await read()]);
      } catch (error) {
        throw Object.assign(error, { subject: error.subject ? `${name}.${error.subject}` : name });
      }
    }
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }
  return { node: el("div.fields", {}, fields.map(({ node }) => node)), read };
}

/** `read()` gives the arguments, less those left empty. Without `upload`, a file is named by its handle. */
export function buildFields(parameters, { values = {}, upload = null }) {
  return group(parameters, values, { root: parameters, upload, depth: 0 });
}
