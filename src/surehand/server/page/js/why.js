// Under a run, for the operator: each step's prompt and checks, and the run as a case.

import { api } from "./api.js";
import { el, words } from "./dom.js";
import { fold } from "./fold.js";

function step({ prompt, lines }, number) {
  const asked = prompt && el("details", {}, el("summary", {}, words("prompt")), el("pre", {}, prompt));
  return el("section", {}, el("h3", {}, words("step", String(number + 1))), asked, el("pre", {}, lines.join("\n")));
}

export function why(id) {
  const save = el("a.button", { href: `api/runs/${id}/case`, download: "cases.jsonl" }, words("saveCase"));
  return fold("why", async () => {
    const [, ...steps] = await api("GET", `runs/${id}/steps`);
    return [...steps.map(step), save];
  });
}
