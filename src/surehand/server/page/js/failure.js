// Errors in words for a person. What the server said is English and meant for programmers, so it is only a detail.

import { el, icon, words } from "./dom.js";
import { STRINGS } from "./strings.js";

// Only the detail can tell the user what to change.
const NEEDS_DETAIL = ["error.bad_request", "error.question_refused", "badJson"];

/** `key` and `value` give its words. `subject` names the file or field, and `status` is 0 if no answer came. */
export class Failure extends Error {
  constructor(key, { value = "", detail = "", ...rest } = {}) {
    super(detail || key);
    Object.assign(this, { key, value, detail }, rest);
  }
}

/** `error` is that of the API. A proxy's answer has none. */
export function refusal(status, { code, message, run } = {}) {
  const key = `error.${code}`;
  const facts = { status, code, run, detail: message };
  if (key in STRINGS) return new Failure(key, { ...facts, value: run });
  return new Failure(status >= 500 ? "error.server" : "error.other", { ...facts, value: status });
}

export function problem(error, ...buttons) {
  const failure = error instanceof Failure ? error : new Failure("error.page", { detail: String(error) });
  const { key, value, detail, subject } = failure;
  const open = NEEDS_DETAIL.includes(key);
  const details = detail && el("details", { open }, el("summary", {}, words("details")), detail);
  const text = el("div", {}, subject && `${subject}: `, words(key, value), details);
  return el("div.problem", { role: "alert" }, icon("circle-alert"), text, buttons);
}
