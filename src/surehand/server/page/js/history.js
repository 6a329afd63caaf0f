// The list of past conversations.

import { api } from "./api.js";
import { confirmDeletion } from "./dialog.js";
import { $, button, el, fill, iconButton, words } from "./dom.js";
import { attempt } from "./feedback.js";
import { closeDrawers } from "./panels.js";

const PAGE = 50;
const AGES = [["today", 0], ["yesterday", 1], ["week", 7], ["earlier", Infinity]];
let listed = [];

function ageOf({ updated }) {
  const days = Math.ceil((new Date().setHours(0, 0, 0, 0) - updated * 1000) / 86_400_000);
  return AGES.find(([, limit]) => days <= limit)[0];
}

async function erase({ id, title }) {
  if (!(await confirmDeletion(title))) return;
  await api("DELETE", `conversations/${id}`);
  if (location.hash === `#${id}`) location.replace("#");
  await refreshHistory();
  $("new").focus();
}

function row(conversation) {
  const { id, title } = conversation;
  const link = el("a", { href: `#${id}`, title, dir: "auto", onclick: closeDrawers }, title || id);
  return el("li", {}, link, iconButton("trash", "deleteNamed", () => attempt(() => erase(conversation)), title));
}

async function extend(known) {
  const before = known.length ? `&before=${known.at(-1).updated}` : "";
  const page = await api("GET", `conversations?limit=${PAGE}${before}`);
  listed = [...known, ...page];
  const groups = AGES.flatMap(([age]) => {
    const rows = listed.filter((conversation) => ageOf(conversation) === age).map(row);
    return rows.length ? [el("h2", {}, words(age)), el("ul", {}, rows)] : [];
  });
  const more = page.length === PAGE && button("more", () => attempt(() => extend(listed)), ".quiet");
  fill($("conversations"), listed.length ? groups : el("p.hint", {}, words("noConversations")), more);
  markCurrent();
}

export const refreshHistory = () => extend([]);

export function markCurrent() {
  document.title = "Surehand";
  for (const link of $("conversations").querySelectorAll("a")) {
    link.ariaCurrent = link.hash === location.hash ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · Surehand`;
  }
}
