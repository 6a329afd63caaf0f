// The list of past conversations.

import { api } from "./api.js";
import { forgetDraft } from "./composer.js";
import { confirmDeletion, openDialog } from "./dialog.js";
import { $, button, el, fill, iconButton, words } from "./dom.js";
import { attempt, submitting } from "./feedback.js";
import { closeDrawers } from "./panels.js";

const PAGE = 50;
const AGES = [["today", 0], ["yesterday", 1], ["week", 7], ["earlier", Infinity]];
const TYPING_PAUSE = 200; // milliseconds
let listed = [];
let requests = 0;

function ageOf({ updated }) {
  const days = Math.ceil((new Date().setHours(0, 0, 0, 0) - updated * 1000) / 86_400_000);
  return AGES.find(([, limit]) => days <= limit)[0];
}

async function erase({ id, title }) {
  if (!(await confirmDeletion(title))) return;
  await api("DELETE", `conversations/${id}`);
  forgetDraft(id);
  if (location.hash === `#${id}`) location.replace("#");
  await refreshHistory();
  $("new").focus();
}

function rename({ id, title }) {
  const input = el("input", { value: title, maxLength: 200, dir: "auto", data: { name: "title" } });
  const buttons = [button("cancel", () => dialog.close()), button("save", null, ".primary")];
  const form = el("form.form", {}, el("div.field", {}, input), el("div.buttons", {}, buttons));
  submitting(form, async () => {
    await api("PUT", `conversations/${id}/title`, { title: input.value });
    dialog.close();
    await attempt(refreshHistory);
    $("conversations").querySelector(`[href="#${id}"]`)?.focus();
  });
  const dialog = openDialog(words("rename"), form);
  input.select();
}

function row(conversation) {
  const { id, title } = conversation;
  const link = el("a", { href: `#${id}`, title, dir: "auto", onclick: closeDrawers }, title || id);
  const pencil = iconButton("pencil", "renameNamed", () => rename(conversation), title);
  const trash = iconButton("trash", "deleteNamed", () => attempt(() => erase(conversation)), title);
  return el("li", {}, link, pencil, trash);
}

async function extend(known) {
  const q = $("search").value.trim();
  const query = new URLSearchParams({ limit: PAGE, q });
  if (known.length) query.set("before", known.at(-1).updated);
  const request = ++requests;
  const page = await api("GET", `conversations?${query}`);
  if (request !== requests) return; // a later one has overtaken it
  listed = [...known, ...page];
  const groups = AGES.flatMap(([age]) => {
    const rows = listed.filter((conversation) => ageOf(conversation) === age).map(row);
    return rows.length ? [el("h2", {}, words(age)), el("ul", {}, rows)] : [];
  });
  const more = page.length === PAGE && button("more", () => attempt(() => extend(listed)), ".quiet");
  fill($("conversations"), listed.length ? groups : el("p.hint", {}, words(q ? "noMatches" : "noConversations")), more);
  markCurrent();
}

export const refreshHistory = () => extend([]);

export function setUpSearch() {
  let timer;
  $("search").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => attempt(refreshHistory), TYPING_PAUSE);
  };
}

export function markCurrent() {
  document.title = "Surehand";
  for (const link of $("conversations").querySelectorAll("a")) {
    link.ariaCurrent = link.hash === location.hash ? "page" : null;
    if (link.ariaCurrent) document.title = `${link.textContent} · Surehand`;
  }
}
