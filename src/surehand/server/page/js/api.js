// Requests that ask for a token when the server wants one. The token goes into a cookie that scripts cannot read.

import { closed, openDialog } from "./dialog.js";
import { button, el, words } from "./dom.js";
import { Failure } from "./failure.js";
import { submitting } from "./feedback.js";
import { send } from "./http.js";
import { load, save } from "./saved.js";
import { belongTo } from "./user.js";

let signingIn = null;

async function signIn() {
  const input = el("input", { id: "token", type: "password", required: true, autocomplete: "current-password" });
  const label = el("label", { htmlFor: "token" }, words("token"));
  const field = el("div.field", {}, label, input, el("p.hint", {}, words("tokenHint")));
  const form = el("form.form", {}, field, el("div.buttons", {}, button("signIn", null, ".primary")));
  submitting(form, async () => {
    await send("POST", "session", { token: input.value.trim() }).catch((error) => {
      throw error.status === 401 ? new Failure("tokenWrong") : error;
    });
    dialog.close("yes");
  });
  const dialog = openDialog(words("tokenTitle"), form);
  if ((await closed(dialog)) !== "yes") throw new Failure("error.invalid_api_key", { status: 401 });
  await belongTo((await send("GET", "config")).user);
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

/**
 * A question whose response was lost keeps its key, also across a reload. Sent again, it gets the run that it started,
 * even if the settings or the last turn have changed since.
 */
export async function startRun(path, body) {
  const slot = `unanswered.${location.hash.slice(1)}`;
  const files = body?.files ?? [];
  const lost = load(slot);
  const isRepeat = lost?.path === path && lost.question === body?.question && files.every((id) => lost.files.includes(id));
  const key = isRepeat ? lost.key : crypto.getRandomValues(new Uint32Array(4)).join("-");
  save(slot, { path, question: body?.question, files, key });
  const run = await api("POST", path, body, { "Idempotency-Key": key }).catch((error) => {
    if (error.code !== "idempotency_key_reused") throw error;
    return api("GET", `runs/${error.run}`);
  });
  save(slot, null);
  return run;
}

export async function upload(file, limit) {
  if (file.size > limit) throw new Failure("tooLarge", { value: +(limit / 1e6).toPrecision(3) });
  const form = new FormData();
  form.append("file", file);
  return api("POST", "files", form);
}
