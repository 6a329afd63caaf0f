// Requests that ask for a token when the server wants one. The token goes into a cookie that scripts cannot read.

import { closed, openDialog } from "./dialog.js";
import { button, el, words } from "./dom.js";
import { submitting } from "./feedback.js";
import { HttpError, send } from "./http.js";
import { t } from "./i18n.js";

let signingIn = null;

async function signIn() {
  const input = el("input", { id: "token", type: "password", required: true, autocomplete: "current-password" });
  const label = el("label", { htmlFor: "token" }, words("token"));
  const field = el("div.field", {}, label, input, el("p.hint", {}, words("tokenHint")));
  const form = el("form.form", {}, field, el("div.buttons", {}, button("signIn", null, ".primary")));
  submitting(form, async () => {
    await send("POST", "session", { token: input.value.trim() }).catch((error) => {
      throw error.status === 401 ? new Error(t("tokenWrong")) : error;
    });
    dialog.close("yes");
  });
  const dialog = openDialog(words("tokenTitle"), form);
  if ((await closed(dialog)) !== "yes") throw new HttpError(t("tokenMissing"), 401);
}

export async function api(method, path, body, headers) {
  try {
    return await send(method, path, body, headers);
  } catch (error) {
    if (error.status !== 401) throw error;
    await (signingIn ??= signIn().finally(() => (signingIn = null)));
    return send(method, path, body, headers);
  }
}

let unanswered = null; // the last request for a run, until the server has answered it

/** Sending the same request again, after its answer was lost, gets the run that the first one started. */
export async function startRun(path, body) {
  const request = JSON.stringify([path, body]);
  if (unanswered?.request !== request) {
    unanswered = { request, key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  }
  const run = await api("POST", path, body, { "Idempotency-Key": unanswered.key });
  unanswered = null;
  return run;
}

export async function upload(file, limit) {
  if (file.size > limit) throw new Error(t("tooLarge", +(limit / 1e6).toPrecision(3)));
  const form = new FormData();
  form.append("file", file);
  return api("POST", "files", form);
}
