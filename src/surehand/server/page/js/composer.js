// The message box.

import { attachments, setUpAttachments } from "./attachments.js";
import { $, composing } from "./dom.js";
import { showBanner } from "./feedback.js";
import { holdOff } from "./presses.js";
import { load, save } from "./saved.js";

const box = $("message");
let running = false;
let sending = false;

const draftKey = (conversation = location.hash.slice(1)) => `draft.${conversation}`;

export const forgetDraft = (conversation) => save(draftKey(conversation), null);

function keepDraft() {
  save(draftKey(), box.value || null);
  refresh();
}

/** Each conversation has a draft of its own. */
export function restoreDraft() {
  box.value = load(draftKey()) ?? "";
  refresh();
}

function refresh() {
  $("send").disabled = sending || !box.value.trim();
  $("send").hidden = running;
  $("stop").hidden = !running;
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

export function setRunning(now) {
  if (document.activeElement === $(now ? "send" : "stop")) box.focus();
  if (now && !running) holdOff($("stop")); // it takes the place of Send
  running = now;
  refresh();
}

export function propose(text) {
  box.value = text;
  box.focus();
  keepDraft();
}

export function setUpComposer({ ask, stop, upload }) {
  // The text stays in the box until the server has taken it.
  async function submit() {
    const text = box.value;
    const conversation = location.hash.slice(1);
    if (running || sending || !text.trim()) return;
    sending = true;
    refresh();
    try {
      const files = await attachments.take();
      if (!files) return;
      await ask(text.trim(), files.ids);
      files.clear();
      if (box.value.startsWith(text)) box.value = box.value.slice(text.length);
      forgetDraft(conversation);
      keepDraft();
    } catch (error) {
      showBanner(error, submit);
    } finally {
      sending = false;
      refresh();
    }
  }

  $("composer").onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
  box.onkeydown = (event) => {
    if (composing(event)) return;
    if (event.key === "Escape" && running) stop();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    submit();
  };
  box.oninput = keepDraft;
  $("stop").onclick = stop;
  setUpAttachments(upload);
  if (box.value) keepDraft(); // typed while the page loaded
}
