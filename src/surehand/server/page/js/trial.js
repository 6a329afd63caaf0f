// Try one tool with no model, in a form made from its schema.

import { api, upload } from "./api.js";
import { duration, resultBlock } from "./card.js";
import { openDialog } from "./dialog.js";
import { button, composing, el, fill, note, words } from "./dom.js";
import { submitting } from "./feedback.js";
import { buildFields } from "./fields.js";
import { showFiles } from "./media.js";

export function tryTool(tool, uploadLimit) {
  const fields = buildFields(tool.parameters, { upload: (file) => upload(file, uploadLimit) });
  const status = el("div.status", { role: "status" });
  const outcome = el("div.outcome");
  const run = button(tool.approval ? "approveAndRun" : "run", null, ".primary", "play");
  const form = el("form.form", {}, fields.node, el("div.buttons", {}, status, run));
  submitting(form, async () => {
    fill(outcome);
    fill(status, note("loader-circle", words("state.running")));
    try {
      const body = { arguments: await fields.read(), approve: tool.approval };
      const answer = await api("POST", `tools/${encodeURIComponent(tool.name)}`, body);
      const failed = answer.error != null;
      fill(status, failed ? note("circle-alert", words("state.failed")) : note("check", duration(answer.seconds)));
      fill(outcome, showFiles(answer.files), resultBlock(answer));
      outcome.scrollIntoView({ block: "nearest" });
    } catch (error) {
      fill(status);
      throw error;
    }
  });
  form.onkeydown = (event) => {
    const oneLine = event.target.rows === 1 && !event.shiftKey;
    if (event.key !== "Enter" || composing(event) || !(oneLine || event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  };
  const lacks = !tool.ready && el("p.problem.mild", {}, words("lacks", tool.lacks.join(", ")));
  openDialog(tool.name, el("p.hint", {}, tool.description), lacks, form, outcome);
}
