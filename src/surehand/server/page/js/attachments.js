// Files for the next question: chosen, pasted or dropped, and uploaded at once.

import { api } from "./api.js";
import { $, el, fill, iconButton } from "./dom.js";
import { attempt, showBanner } from "./feedback.js";
import { fileChip, showFile } from "./media.js";

const items = new Map(); // each list item to the promise of its upload, which gives null on failure

function remove(item) {
  items.delete(item);
  item.remove();
}

function add(file, upload) {
  const onRemove = () => {
    items.get(item).then((id) => id && attempt(() => api("DELETE", `files/${id}`)));
    remove(item);
    $("message").focus();
  };
  const cross = iconButton("x", "remove", onRemove, file.name);
  const item = el("li", {}, fileChip(file.name, "loader-circle"), cross);
  const done = (stored) => {
    const symbol = stored.kind === "audio" ? "music" : "file-text";
    fill(item, stored.kind === "image" ? showFile(stored) : fileChip(stored.name, symbol), cross);
    return stored.id;
  };
  const failed = (error) => {
    remove(item);
    showBanner(Object.assign(error, { subject: file.name }), error.status === 0 ? () => add(file, upload) : null);
    return null;
  };
  items.set(item, upload(file).then(done, failed));
  $("attachments").append(item);
}

export const attachments = {
  /** Waits for the uploads. If one of them fails meanwhile, gives null: the question must not go without it. */
  async take() {
    const taken = [...items];
    const ids = await Promise.all(taken.map(([, id]) => id));
    if (ids.includes(null)) return null;
    return { ids: ids.filter((_, i) => items.has(taken[i][0])), clear: () => taken.forEach(([item]) => remove(item)) };
  },
};

export function setUpAttachments(upload) {
  const addAll = (files) => {
    for (const file of files) add(file, upload);
    $("message").focus();
  };
  const inDialog = () => document.querySelector("dialog"); // whose own file fields take a drop
  const dragsFiles = (event) => event.dataTransfer.types.includes("Files") && !inDialog();

  $("attach").onclick = () => $("files").click();
  $("files").onchange = ({ target }) => {
    addAll(target.files);
    target.value = "";
  };
  document.addEventListener("paste", (event) => {
    const { files, types } = event.clipboardData;
    // Spreadsheets and word processors put a picture of the copied text beside it.
    if (!files.length || inDialog() || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    addAll(files);
  });
  document.addEventListener("dragover", (event) => {
    if (!dragsFiles(event)) return;
    event.preventDefault();
    $("drop").hidden = false;
  });
  document.addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) $("drop").hidden = true;
  });
  document.addEventListener("drop", (event) => {
    if (!dragsFiles(event)) return;
    event.preventDefault();
    $("drop").hidden = true;
    addAll(event.dataTransfer.files);
  });
}
