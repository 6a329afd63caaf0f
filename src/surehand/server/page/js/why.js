// Under a run, for the operator: each step's prompt and checks, and the run as a case.

import { api } from "./api.js";
import { el, fill, words } from "./dom.js";
import { attempt } from "./feedback.js";

function step({ prompt, lines }, number) {
  const asked = prompt && el("details", {}, el("summary", {}, words("prompt")), el("pre", {}, prompt));
  return el("section", {}, el("h3", {}, words("step", String(number + 1))), asked, el("pre", {}, lines.join("\n")));
}

export function why(id) {
  const body = el("div");
  const save = el("a.button", { href: `api/runs/${id}/case`, download: "cases.jsonl" }, words("saveCase"));
  const show = async () => {
    const [, ...steps] = await api("GET", `runs/${id}/steps`);
    fill(body, steps.map(step), save);
  };
  const node = el("details.why", {}, el("summary", {}, words("why")), body);
  node.ontoggle = () => node.open && attempt(show);
  return node;
}
