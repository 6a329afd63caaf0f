// Try one tool with no model, in a form made from its schema.

import { api, upload } from "./api.js";
import { duration } from "./card.js";
import { openDialog } from "./dialog.js";
import { button, el, fill, note, words } from "./dom.js";
import { Failure } from "./failure.js";
import { submitting } from "./feedback.js";
import { buildFields } from "./fields.js";
import { showFiles } from "./media.js";
import { holdOff } from "./presses.js";
import { resultBlock } from "./result.js";

export function tryTool(tool, uploadLimit) {
  const fields = buildFields(tool.parameters, { upload: (file) => upload(file, uploadLimit) });
  const mayWrite = tool.effects !== "read";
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
      if (mayWrite) holdOff(run);
      const failed = answer.error != null;
      fill(status, failed ? note("circle-alert", words("state.failed")) : note("check", duration(answer.seconds)));
      fill(outcome, showFiles(answer.files), resultBlock(answer));
      outcome.scrollIntoView({ block: "nearest" });
    } catch (error) {
      fill(status);
      throw mayWrite && error.status === 0 ? new Failure("mayHaveRun") : error;
    }
  });
  const lacks = !tool.ready && el("p.problem.mild", {}, words("lacks", tool.lacks.join(", ")));
  openDialog(tool.name, el("p.hint", {}, tool.description), lacks, form, outcome);
}
