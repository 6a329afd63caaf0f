// Under an answer: the passages that it rests on. Each opens at its text.

import { api } from "./api.js";
import { el, fill, words } from "./dom.js";
import { attempt } from "./feedback.js";

function passage({ file, place, text }) {
  const name = [file, place].filter(Boolean).join(", ");
  return el("details", {}, el("summary", {}, name), el("blockquote", { dir: "auto" }, text));
}

export function sources(id) {
  const body = el("div");
  const show = async () => {
    const passages = await api("GET", `runs/${id}/sources`);
    fill(body, passages.length ? passages.map(passage) : el("p", {}, words("noSources")));
  };
  const node = el("details.sources", {}, el("summary", {}, words("sources")), body);
  node.ontoggle = () => node.open && attempt(show);
  return node;
}
