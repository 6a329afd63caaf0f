import { announce, el, fill, icon, iconButton, words } from "./dom.js";

async function copy(text, near) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // A page served over plain HTTP from another machine has no Clipboard API.
  const field = el("textarea.unseen", { value: text, readOnly: true });
  near.after(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  near.focus();
  if (!copied) throw new Error("The browser refused to copy.");
}

export function copyButton(text, label = "copy") {
  const node = iconButton("copy", label, async () => {
    const copied = await copy(text, node).then(() => true, () => false);
    fill(node, icon(copied ? "check" : "x"));
    announce(words(copied ? "copied" : "notCopied"));
    setTimeout(() => fill(node, icon("copy")), 1500);
  });
  return node;
}

/** `content` under a title, with a button that copies `text`. */
export function copyableBlock(title, text, look, ...content) {
  const header = el("header", {}, el("span", {}, title), copyButton(text));
  return el(`div.code${look}`, {}, header, ...content);
}

export const codeBlock = (title, text, look = "") => copyableBlock(title, text, look, el("pre", { tabIndex: 0 }, text));
