// The question of a turn. It can be edited, and leads to the turn's other versions.

import { button, el, fill, iconButton } from "./dom.js";
import { submitting } from "./feedback.js";
import { showFiles } from "./media.js";

export class Question {
  node = el("div.question");
  #versions = el("div.versions.idle-only");
  #edit = iconButton("pencil", "editQuestion", () => this.#startEditing());

  /** `chat` has `retry(id, question)` and `showVersion(id)`. */
  constructor(run, chat) {
    this.run = run;
    this.chat = chat;
    this.#edit.classList.add("idle-only");
    this.#show();
  }

  #show() {
    const { question, attachments } = this.run;
    const actions = el("div.question-actions", {}, question && this.#edit, this.#versions);
    fill(this.node, showFiles(attachments), question && el("p", { dir: "auto" }, question), actions);
  }

  #startEditing() {
    const { id, question, attachments } = this.run;
    const box = el("textarea", { rows: 1, dir: "auto", required: true, value: question, data: { name: "question" } });
    const cancel = button("cancel", () => {
      this.#show();
      this.#edit.focus();
    });
    const buttons = el("div.buttons", {}, cancel, button("send", null, ".primary.idle-only"));
    const form = el("form.form", {}, el("div.field", {}, box), buttons);
    submitting(form, async () => {
      if (await this.chat.retry(id, box.value.trim())) this.#show();
    });
    fill(this.node, showFiles(attachments), form);
    box.focus();
  }

  /** `ids` are those of the runs that were asked at this point, oldest first. */
  setVersions(ids) {
    const index = ids.indexOf(this.run.id);
    const place = ids.length > 1 ? `${index + 1} / ${ids.length}` : "";
    if (place === this.#versions.textContent) return;
    const step = (label, id) => {
      const node = iconButton("chevron-right", label, () => this.chat.showVersion(id));
      return Object.assign(node, { disabled: !id });
    };
    fill(this.#versions, place && [step("previousVersion", ids[index - 1]), place, step("nextVersion", ids[index + 1])]);
  }

  focusVersions() {
    this.#versions.querySelector(":enabled")?.focus();
  }
}
