// A turn's answer as it is written. Text that was stopped stays while the model writes its way back to that point.

import { el } from "./dom.js";
import { renderMarkdown } from "./markdown.js";

export class Answer {
  node = el("div.prose", { dir: "auto", hidden: true });
  text = "";
  #stopped = "";
  #frame = 0;

  /** `setAside` gets a stopped text that the model did not write again. */
  constructor(setAside) {
    this.setAside = setAside;
  }

  write(text, isFinal = false) {
    this.text = text;
    const isCatchingUp = !isFinal && this.#stopped.startsWith(text);
    if (!isCatchingUp) {
      if (!text.startsWith(this.#stopped)) this.setAside(this.#stopped);
      this.#stopped = "";
    }
    this.#frame ||= requestAnimationFrame(() => this.draw());
  }

  stop(text) {
    this.write(text);
    this.#stopped ||= text;
  }

  draw() {
    const shown = this.#stopped || this.text;
    this.#frame = 0;
    this.node.hidden = !shown;
    renderMarkdown(this.node, shown);
  }
}
