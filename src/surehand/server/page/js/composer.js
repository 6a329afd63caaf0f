// The message box.

import { attachments, setUpAttachments } from "./attachments.js";
import { $, composing } from "./dom.js";
import { showBanner } from "./feedback.js";

const box = $("message");
let running = false;
let sending = false;

function refresh() {
  $("send").disabled = sending || !box.value.trim();
  $("send").hidden = running;
  $("stop").hidden = !running;
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
}

export function setRunning(now) {
  if (document.activeElement === $(now ? "send" : "stop")) box.focus();
  running = now;
  refresh();
}

export function propose(text) {
  box.value = text;
  box.focus();
  refresh();
}

export function setUpComposer({ ask, stop, upload }) {
  // The text stays in the box until the server has taken it.
  async function submit() {
    const text = box.value;
    if (running || sending || !text.trim()) return;
    sending = true;
    refresh();
    try {
      const files = await attachments.take();
      if (!files) return;
      await ask(text.trim(), files.ids);
      files.clear();
      if (box.value.startsWith(text)) box.value = box.value.slice(text.length);
    } catch (error) {
      showBanner(error.message, submit);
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
  box.oninput = refresh;
  $("stop").onclick = stop;
  setUpAttachments(upload);
  refresh();
}
