// The open conversation. Its id is the address's fragment, so a reload or a link opens it again.

import { api, startRun } from "./api.js";
import { setRunning } from "./composer.js";
import { $, announce, el, fill, icon, note, words } from "./dom.js";
import { attempt, clearBanner } from "./feedback.js";
import { markCurrent, refreshHistory } from "./history.js";
import { followLatest } from "./scroll.js";
import { adopt, chosen, schemaOf } from "./settings.js";
import { follow } from "./stream.js";
import { Turn } from "./turn.js";

let turns = []; // a new list for each conversation opened, which lets a late answer tell that the user has left
let stopFollowing = () => {};
let retrying = false;

function add(run) {
  const previous = turns.at(-1);
  previous?.supersede();
  if (previous && run.parent !== previous.run.id) $("thread").append(note("corner-down-right", words("branched")));
  turns.push(new Turn(run, { retry, carryOn, schemaOf }));
  $("thread").append(turns.at(-1).node);
  document.querySelector("main").classList.remove("empty");
}

/** A run that was retried has still run, so it stays within reach. `draw` gives its node when it is opened. */
function addReplaced(draw) {
  const summary = el("summary.note", {}, icon("chevron-right"), words("replaced"));
  const folded = el("details.aside.replaced", {}, summary);
  folded.addEventListener("toggle", () => folded.append(draw()), { once: true });
  $("thread").append(folded);
}

function addAll(runs) {
  const replaced = new Set(runs.map((run) => run.replaces));
  const followed = new Set(runs.map((run) => run.parent));
  for (const run of runs) {
    if (replaced.has(run.id) && !followed.has(run.id)) addReplaced(() => new Turn(run, { schemaOf }).node);
    else add(run);
  }
}

function watch() {
  const turn = turns.at(-1);
  stopFollowing();
  turn.reopen();
  setRunning(true);
  stopFollowing = follow(turn.run.id, turn.position, (event) => {
    if (event.type !== "closed") return turn.apply(event);
    turn.settle(event.run);
    setRunning(false);
    announce(turn.spoken);
  });
}

function begin(run) {
  clearBanner();
  if (location.hash !== `#${run.conversation}`) {
    history[location.hash ? "replaceState" : "pushState"](null, "", `#${run.conversation}`);
  }
  add({ ...run, status: "running" });
  watch();
  followLatest();
}

export async function ask(question, files) {
  if (location.hash && !turns.length) await openConversation(); // it has not loaded yet, or failed to
  const here = turns;
  const run = await startRun("runs", { question, files, after: turns.at(-1)?.run.id, ...chosen() });
  if (here === turns) begin(run);
  attempt(refreshHistory);
}

async function retry() {
  if (retrying) return;
  const here = turns;
  retrying = true;
  const run = await startRun(`runs/${turns.at(-1).run.id}/retry`).finally(() => (retrying = false));
  if (here !== turns) return;
  const { node } = turns.pop();
  node.remove();
  addReplaced(() => node);
  begin(run);
  focusComposer();
  attempt(refreshHistory);
}

async function carryOn(route, body) {
  const turn = turns.at(-1);
  try {
    await api("POST", `runs/${turn.run.id}/${route}`, body);
  } catch (error) {
    if (error.status !== 409) throw error; // on 409 it has gone on elsewhere, and its events will show how
  }
  if (turn !== turns.at(-1)) return;
  watch();
  focusComposer();
}

export const stop = () => api("POST", `runs/${turns.at(-1).run.id}/stop`);

/** On a touch screen the focus would bring the keyboard up over the answer. */
export function focusComposer() {
  if (matchMedia("(pointer: fine)").matches && !document.querySelector("dialog")) $("message").focus();
}

export async function openConversation() {
  const id = location.hash.slice(1);
  const here = (turns = []);
  stopFollowing();
  clearBanner();
  markCurrent();
  fill($("thread"));
  setRunning(false);
  document.querySelector("main").classList.toggle("empty", !id);
  focusComposer();
  if (!id) return adopt(null);
  let runs;
  try {
    ({ runs } = await api("GET", `conversations/${encodeURIComponent(id)}`));
  } catch (error) {
    if (here !== turns) return;
    if (error.status === 404) {
      history.replaceState(null, "", location.pathname);
      openConversation();
    }
    throw error;
  }
  if (here !== turns) return;
  addAll(runs);
  adopt(runs.at(-1).choice);
  if (runs.at(-1).status === "running") watch();
  followLatest();
}
