// Where errors show: above the message box, or in the form that caused them.

import { $, button, composing, fill, iconButton } from "./dom.js";
import { problem } from "./failure.js";

export const clearBanner = () => fill($("banner"));

export function showBanner(error, wayOn, label = "retry") {
  const act = () => {
    clearBanner();
    wayOn();
  };
  const node = problem(error, wayOn && button(label, act), iconButton("x", "dismiss", clearBanner));
  fill($("banner"), node);
  return node;
}

/** Run `action`. If it fails, say why, and offer another try unless the request itself was wrong. */
export async function attempt(action) {
  try {
    await action();
  } catch (error) {
    showBanner(error, [400, 404, 409, 413].includes(error.status) ? null : () => attempt(action));
  }
}

/** Run `action` unless the form is busy, and show its error above the form's buttons. */
export async function within(form, action) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  form.querySelector(":scope > .problem")?.remove();
  try {
    await action();
  } catch (error) {
    form.querySelector(":scope > .buttons").before(problem(error));
  } finally {
    form.ariaBusy = null;
  }
}

/** Enter submits from a one-line field, and Ctrl+Enter from any. */
export function submitting(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    within(form, action);
  };
  form.onkeydown = (event) => {
    const oneLine = event.target.rows === 1 && !event.shiftKey;
    if (event.key !== "Enter" || composing(event) || !(oneLine || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.querySelector("[type=submit]").click();
  };
}
