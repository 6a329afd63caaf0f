// What a tool returned: as a table if it is one, or else as text.

import { chart } from "./chart.js";
import { codeBlock, copyableBlock } from "./copy.js";
import { el, words } from "./dom.js";
import { asText, isRecord, isScalar } from "./json.js";

const MOST_ROWS = 200;
const MOST_COLUMNS = 30;
const QUERY_KEYS = ["query", "columns", "rows", "more", "total", "note", "doubtful"];

function fromRecords(records) {
  const columns = [...new Set(records.flatMap(Object.keys))];
  if (columns.length > MOST_COLUMNS) return null;
  const cell = (record, name) => (Object.hasOwn(record, name) ? record[name] : "");
  return { columns, rows: records.map((record) => columns.map((name) => cell(record, name))) };
}

/** Takes a list of flat records, or `{columns, rows}` as the SQL tool gives it. */
function tableOf(result) {
  const table = Array.isArray(result) && result.every(isRecord) ? fromRecords(result) : result;
  if (!isRecord(table)) return null;
  const { columns, rows, more, note } = table;
  const hasOtherData = Object.keys(table).some((key) => !QUERY_KEYS.includes(key));
  if (!Array.isArray(columns) || !Array.isArray(rows) || hasOtherData) return null;
  const isRow = (row) => Array.isArray(row) && row.length === columns.length && row.every(isScalar);
  return columns.length && rows.every(isRow) ? { columns, rows, more, note } : null;
}

function draw({ columns, rows, more, note }) {
  const line = (tag, cells) => el("tr", {}, cells.map((cell) => el(tag, { dir: "auto" }, asText(cell))));
  const shown = rows.slice(0, MOST_ROWS);
  const head = el("thead", {}, line("th", columns));
  const body = el("tbody", {}, shown.map((row) => line("td", row)));
  const isPart = more || shown.length < rows.length;
  const hint = isPart && el("p.hint", {}, words("firstRows", shown.length));
  const table = el("div.table", { tabIndex: 0 }, el("table", {}, head, body));
  return [table, hint, note && el("p.hint", {}, asText(note)), chart(columns, shown)];
}

export function resultBlock({ result, error }) {
  if (error != null) return codeBlock(words("error"), error, ".result.failed");
  const text = asText(result, 2);
  const table = tableOf(result);
  if (table) return copyableBlock(words("result"), text, ".result", draw(table));
  return codeBlock(words("result"), text, ".result");
}
