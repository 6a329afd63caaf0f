// A fold under a run, whose content is fetched when it is opened.

import { el, fill, words } from "./dom.js";
import { attempt } from "./feedback.js";

/** `name` is both its class and the key of its label. */
export function fold(name, content) {
  const body = el("div");
  const node = el(`details.${name}`, {}, el("summary", {}, words(name)), body);
  node.ontoggle = () => node.open && attempt(async () => fill(body, await content()));
  return node;
}
