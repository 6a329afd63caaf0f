// The controls of a call that waits for the user.

import { button, el, fill, words } from "./dom.js";
import { submitting, within } from "./feedback.js";
import { buildFields } from "./fields.js";
import { isRecord, isScalar } from "./json.js";
import { holdOff } from "./presses.js";

/** The config does not list the tools of a child agent, so their values have to tell the types. */
function guessSchema(value) {
  if (value === null) return {};
  if (isScalar(value)) return { type: typeof value === "object" ? "integer" : typeof value };
  if (!isRecord(value)) return { type: "array" };
  const properties = Object.entries(value).map(([name, inner]) => [name, guessSchema(inner)]);
  return { type: "object", properties: Object.fromEntries(properties), required: Object.keys(value) };
}

/** Only what the user changed is sent. */
function changes(before, after) {
  const names = Object.keys({ ...before, ...after });
  const changed = names.filter((name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
  return Object.fromEntries(changed.map((name) => [name, after[name] ?? null]));
}

const reject = (form, decide) => button("reject", () => within(form, () => decide({ approve: false })));

export function approvalForm(call, { schema, cutOff, decide }) {
  const form = el("form.form");
  const approve = () => button("approve", null, ".primary", "check");

  function ask() {
    const edit = Object.keys(call.arguments).length > 0 && button("edit", startEditing, "", "pencil");
    const why = el("p.hint", {}, cutOff ? words("cutOff") : words("needsApproval", call.name));
    fill(form, why, el("div.buttons", {}, approve(), edit, reject(form, decide)));
    submitting(form, () => decide({ approve: true }));
  }

  async function startEditing() {
    const fields = buildFields(schema ?? guessSchema(call.arguments), { values: call.arguments });
    const before = await fields.read();
    const cancel = button("cancel", () => {
      ask();
      form.elements[1].focus();
    });
    fill(form, fields.node, el("div.buttons", {}, approve(), cancel));
    submitting(form, async () => decide({ approve: true, arguments: changes(before, await fields.read()) }));
    form.querySelector("input, select, textarea")?.focus();
  }

  ask();
  holdOff(...form.elements); // the last call's buttons were in the same place
  return form;
}

/** For a tool that is only a schema: the user supplies what it returns. */
export function resultForm(decide) {
  const fields = buildFields({ properties: { result: {} }, required: ["result"] }, {});
  const form = el("form.form", {}, fields.node);
  form.append(el("div.buttons", {}, button("send", null, ".primary"), reject(form, decide)));
  submitting(form, async () => decide(await fields.read()));
  return form;
}
