// The side panels: columns on a wide screen, and drawers over the chat on a narrow one.

import { $, composing } from "./dom.js";
import { load, save } from "./saved.js";

const narrow = matchMedia("(max-width: 60rem)");
const PANELS = ["history", "settings"];
const openers = (id) => [...document.querySelectorAll(`[data-opens="${id}"]`)];

function show(id, open) {
  $(id).hidden = !open;
  for (const opener of openers(id)) opener.ariaExpanded = String(open);
  document.querySelector("main").inert = narrow.matches && PANELS.some((panel) => !$(panel).hidden);
}

function toggle(id) {
  const open = $(id).hidden;
  show(id, open);
  if (!narrow.matches) save(`panel.${id}`, open);
  (open ? $(id).querySelector("[data-closes]") : openers(id).at(-1)).focus();
}

function arrange() {
  const roomy = { history: true, settings: matchMedia("(min-width: 80rem)").matches };
  for (const id of PANELS) show(id, !narrow.matches && (load(`panel.${id}`) ?? roomy[id]));
}

export function closeDrawers() {
  if (narrow.matches) PANELS.filter((id) => !$(id).hidden).forEach(toggle);
}

export function setUpPanels() {
  for (const node of document.querySelectorAll("[data-opens], [data-closes]")) {
    node.onclick = () => toggle(node.dataset.opens ?? node.dataset.closes);
  }
  for (const id of PANELS) {
    $(id).addEventListener("keydown", (event) => event.key === "Escape" && !composing(event) && closeDrawers());
  }
  $("scrim").onclick = closeDrawers;
  narrow.onchange = arrange;
  arrange();
}
