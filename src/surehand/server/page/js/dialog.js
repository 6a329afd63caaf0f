import { button, el, iconButton, words } from "./dom.js";

/** Open a modal dialog. The browser keeps the focus inside it, and gives it back on closing. */
export function openDialog(title, ...content) {
  const heading = el("h2", { id: `dialog-${document.querySelectorAll("dialog").length}` }, title);
  const header = el("header", {}, heading, iconButton("x", "close", () => dialog.close()));
  const dialog = el("dialog", {}, el("div", {}, header, ...content));
  dialog.setAttribute("aria-labelledby", heading.id);
  dialog.addEventListener("close", () => dialog.remove());
  // The second half of the double click that opened it lands on the backdrop.
  dialog.addEventListener("mousedown", (event) => event.target === dialog && event.detail < 2 && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input, select, textarea, .button")?.focus();
  return dialog;
}

export const closed = (dialog) =>
  new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue)));

export async function confirmDeletion(title) {
  const buttons = [button("cancel", () => dialog.close()), button("delete", () => dialog.close("yes"), ".danger")];
  const text = el("p", {}, words("deleteForGood", title));
  const dialog = openDialog(words("deleteQuestion"), text, el("div.buttons", {}, buttons));
  return (await closed(dialog)) === "yes";
}
