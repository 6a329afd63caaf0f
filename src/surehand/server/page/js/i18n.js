// Elements keep their string's key in a data attribute, so a change of language redraws nothing.

import { load, save } from "./saved.js";
import { STRINGS } from "./strings.js";

let chinese = (load("language") ?? navigator.language).startsWith("zh");

export function t(key, value = "") {
  return STRINGS[key][Number(chinese)].replace("{}", () => value);
}

export function translate(node) {
  const { t: text, label, name, placeholder, value } = node.dataset;
  if (text) node.textContent = t(text, value);
  if (label) node.title = t(label, value);
  if (label || name) node.setAttribute("aria-label", t(label || name, value));
  if (placeholder) node.placeholder = t(placeholder, value);
}

export function translatePage() {
  document.documentElement.lang = chinese ? "zh-CN" : "en";
  document.querySelectorAll("[data-t], [data-label], [data-name], [data-placeholder]").forEach(translate);
}

export function switchLanguage() {
  chinese = !chinese;
  save("language", chinese ? "zh" : "en");
  translatePage();
}
