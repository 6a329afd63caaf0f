// Small builders. Strings become text nodes, never markup.

import { translate } from "./i18n.js";

const SVG = "http://www.w3.org/2000/svg";
// Read once, so that the icons of an error still show when the server is gone.
const sprite = await fetch(new URL("../vendor/icons.svg", import.meta.url));
const ICONS = new DOMParser().parseFromString(await sprite.text(), "image/svg+xml");

export const $ = (id) => document.getElementById(id);

/** `spec` is "tag.class.class". `data` fills the dataset, which is where i18n.js looks for keys. */
export function el(spec, { data, ...properties } = {}, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  Object.assign(node.dataset, data);
  translate(node);
  return append(node, ...children);
}

function append(node, ...children) {
  node.append(...children.flat().filter(Boolean));
  return node;
}

/** As `replaceChildren`, but it flattens lists and skips what is empty. */
export function fill(node, ...children) {
  node.replaceChildren();
  return append(node, ...children);
}

export const words = (key, value = "") => el("span", { data: { t: key, value } });

export function icon(name) {
  const svg = document.createElementNS(SVG, "svg");
  svg.setAttribute("class", `icon ${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.append(...ICONS.getElementById(name).cloneNode(true).children);
  return svg;
}

/** A button with no action submits its form. */
export function button(key, onclick, look = "", symbol = "") {
  const type = onclick ? "button" : "submit";
  return el(`button.button${look}`, { type, onclick }, symbol && icon(symbol), words(key));
}

export function iconButton(symbol, label, onclick, value = "") {
  return el("button.icon-button.small", { type: "button", onclick, data: { label, value } }, icon(symbol));
}

export const note = (symbol, text) => el("p.note", {}, icon(symbol), text);

/** Tell a screen reader. */
export function announce(text) {
  fill($("announcer"), el("p", {}, text));
}

/** Whether the key belongs to an input method. Safari ends the composition first, and leaves only the key code. */
export const composing = (event) => event.isComposing || event.keyCode === 229;
