// A table's last column as bars, where it holds numbers and the others name the rows.

import { el } from "./dom.js";
import { fold } from "./fold.js";
import { asText } from "./json.js";

function bars(title, labels, values) {
  const least = Math.min(0, ...values);
  const span = Math.max(0, ...values) - least || 1;
  const share = (length) => `${(100 * length) / span}%`;
  const row = (value, index) => {
    const bar = el("div.bar");
    bar.style.width = share(Math.abs(value));
    bar.style.marginInlineStart = share(Math.min(0, value) - least);
    return [el("span", { dir: "auto" }, labels[index]), el("div", {}, bar), el("span", {}, asText(value))];
  };
  return el("figure.bars", {}, el("figcaption", { dir: "auto" }, title), values.flatMap(row));
}

export function chart(columns, rows) {
  const values = rows.map((row) => row.at(-1));
  const isNumber = (value) => typeof value === "number";
  const hasSeries = values.filter(isNumber).length > 1 && values.every((value) => value === null || isNumber(value));
  if (columns.length < 2 || !hasSeries) return null;
  const labels = rows.map((row) => row.slice(0, -1).map((cell) => asText(cell)).join(", "));
  return fold("chart", () => bars(asText(columns.at(-1)), labels, values));
}
