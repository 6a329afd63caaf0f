// A file as a picture, a player or a download.

import { openDialog } from "./dialog.js";
import { el, icon, words } from "./dom.js";

export function fileChip(name, symbol = "file-text", url = "") {
  const link = url ? { href: url, download: name } : {};
  return el(url ? "a.file" : "div.file", { title: name, ...link }, icon(symbol), el("span", {}, name));
}

function enlarge({ name, url }) {
  const download = el("a.button", { href: url, download: name }, words("download"));
  openDialog(name, el("img", { src: url, alt: name }), el("div.buttons", {}, download));
}

export function showFile(file) {
  const { kind, name, url } = file;
  const chip = fileChip(name, kind === "audio" ? "music" : "file-text", url);
  const onerror = () => node.replaceWith(chip); // browsers cannot show every format: HEIC, AMR
  let node = chip;
  if (kind === "audio") {
    node = el("audio", { src: url, controls: true, preload: "metadata", title: name, onerror });
  } else if (kind === "image") {
    const picture = el("img", { src: url, alt: name, onerror });
    const data = { label: "view", value: name };
    node = el("button.picture", { type: "button", onclick: () => enlarge(file), data }, picture);
  }
  return node;
}

export const showFiles = (files) => el("div.media", {}, files.map(showFile));
