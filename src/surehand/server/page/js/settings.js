// The model, strategy, instructions and tools of the next question.

import { propose } from "./composer.js";
import { $, el, fill, iconButton, words } from "./dom.js";
import { load, save } from "./saved.js";
import { STRINGS } from "./strings.js";
import { tryTool } from "./trial.js";

const FIELDS = ["model", "strategy", "instructions"];
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
let config, choice;

export const isOperator = () => config.operator;
export const schemaOf = (name) => config.tools.find((tool) => tool.name === name)?.parameters;

/** What differs from the server's defaults. */
export function chosen() {
  return Object.fromEntries(Object.entries(choice).filter(([key, value]) => !same(value, config.defaults[key])));
}

/** The user's own choice. It lapses when the server's defaults change. */
function remembered() {
  const saved = load("choice");
  return same(saved?.defaults, config.defaults) ? saved.choice : config.defaults;
}

/** Show a conversation's choice or, given none, the user's own. */
export function adopt(given) {
  const wanted = { ...config.defaults, ...(given ?? remembered()) };
  choice = {
    model: config.models.includes(wanted.model) ? wanted.model : config.defaults.model,
    strategy: config.strategies.includes(wanted.strategy) ? wanted.strategy : config.defaults.strategy,
    instructions: wanted.instructions,
    tools: wanted.tools.filter(schemaOf),
  };
  for (const field of FIELDS) $(field).value = choice[field];
  listTools();
  summarise();
}

/** `update` gives a changed copy. Only that change is remembered, and not the rest of an old conversation's choice. */
function change(update) {
  choice = update(choice);
  save("choice", { defaults: config.defaults, choice: update(remembered()) });
  summarise();
}

function summarise() {
  const count = choice.tools.length;
  fill($("summary"), el("b", {}, choice.model), words(count === 1 ? "oneTool" : "someTools", count));
  $("tool-count").textContent = `${count} / ${config.tools.length}`;
  $("reset").hidden = same(chosen(), {});
  const examples = choice.tools.map((name) => `example.${name}`).filter((key) => key in STRINGS);
  const onclick = ({ target }) => propose(target.textContent);
  fill($("examples"), examples.map((key) => el("button", { onclick, data: { t: key } })));
}

function toolRow(tool) {
  const toggle = (old) => {
    const others = old.tools.filter((name) => name !== tool.name);
    return { ...old, tools: box.checked ? [...others, tool.name] : others };
  };
  const onchange = () => change(toggle);
  const box = el("input", { type: "checkbox", checked: choice.tools.includes(tool.name), ariaLabel: tool.name, onchange });
  const about = el("span.hint", { title: tool.description }, tool.description);
  const lacks = !tool.ready && el("span.hint.lacks", {}, words("lacks", tool.lacks.join(", ")));
  const trial = iconButton("play", "try", () => tryTool(tool, config.limits.upload_bytes), tool.name);
  return el("li", {}, el("label", {}, box, el("b", {}, tool.name), about, lacks), trial);
}

function listTools() {
  const query = $("tool-filter").value.trim().toLowerCase();
  const rank = (tool) => (choice.tools.includes(tool.name) ? 0 : tool.ready ? 1 : 2);
  const found = config.tools.filter((tool) => `${tool.name} ${tool.description}`.toLowerCase().includes(query));
  const rows = found.sort((a, b) => rank(a) - rank(b)).map(toolRow);
  fill($("tools"), rows.length ? rows : el("li.hint", {}, words("noTools")));
}

export function setUpSettings(served) {
  config = served;
  fill($("model"), config.models.map((name) => new Option(name, name)));
  fill($("strategy"), config.strategies.map((name) => new Option(name, name)));
  for (const field of FIELDS) $(field).oninput = () => change((old) => ({ ...old, [field]: $(field).value }));
  $("tool-filter").oninput = listTools;
  $("reset").onclick = () => {
    save("choice", null);
    adopt(null);
    $("model").focus();
  };
  adopt(null);
}
