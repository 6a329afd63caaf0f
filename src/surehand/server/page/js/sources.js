// Under an answer: the passages that it rests on. Each opens at its text.

import { api } from "./api.js";
import { el, words } from "./dom.js";
import { fold } from "./fold.js";

function passage({ file, place, text }) {
  const name = [file, place].filter(Boolean).join(", ");
  return el("details", {}, el("summary", {}, name), el("blockquote", { dir: "auto" }, text));
}

export function sources(id) {
  return fold("sources", async () => {
    const passages = await api("GET", `runs/${id}/sources`);
    return passages.length ? passages.map(passage) : el("p", {}, words("noSources"));
  });
}
