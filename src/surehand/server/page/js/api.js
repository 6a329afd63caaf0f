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

export async function api(method, path, body) {
  try {
    return await send(method, path, body);
  } catch (error) {
    if (error.status !== 401) throw error;
    await (signingIn ??= signIn().finally(() => (signingIn = null)));
    return send(method, path, body);
  }
}

export async function upload(file, limit) {
  if (file.size > limit) throw new Error(t("tooLarge", +(limit / 1e6).toPrecision(3)));
  const form = new FormData();
  form.append("file", file);
  return api("POST", "files", form);
}
