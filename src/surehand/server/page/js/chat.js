// The open conversation. Its id is the address's fragment, so a reload or a link opens it again.

import { api, startRun } from "./api.js";
import { restoreDraft, setRunning } from "./composer.js";
import { $, announce } from "./dom.js";
import { Failure } from "./failure.js";
import { attempt, clearBanner, showBanner } from "./feedback.js";
import { markCurrent, refreshHistory } from "./history.js";
import { followLatest } from "./scroll.js";
import { adopt, chosen, isOperator, schemaOf } from "./settings.js";
import { follow } from "./stream.js";
import { Thread } from "./thread.js";

let thread; // a new one for each conversation opened, which lets a late answer tell that the user has left
let following = null; // the turn whose events are coming in, and how to stop them
let retrying = false;

function setFollowing(now) {
  following?.stop();
  following = now;
  setRunning(Boolean(now));
  $("thread").classList.toggle("busy", Boolean(now));
}

function watch(turn) {
  turn.reopen();
  const onEvent = (event) => (event.type === "closed" ? settle(turn, event.run) : turn.apply(event));
  setFollowing({ turn, stop: follow(turn.run.id, turn.position, onEvent) });
}

function settle(turn, run) {
  turn.settle(run);
  thread.branches.add(run);
  setFollowing(null);
  const standing = thread.branches.standingAnswer(run);
  if (!standing) return announce(turn.spoken);
  show(thread.branches.latest(standing.id));
  showBanner(new Failure("retryFailed", { detail: run.reason }));
}

function show(id) {
  thread.show(id);
  document.querySelector("main").classList.remove("empty");
  if (thread.last === following?.turn) return;
  if (thread.last.run.status === "running") watch(thread.last);
  else setFollowing(null);
}

function showVersion(id) {
  clearBanner();
  show(thread.branches.latest(id));
  thread.turn(id).question.focusVersions();
}

/** Read the runs that are new or have changed, and go to the end of the branch. */
async function load() {
  const here = thread;
  const { runs } = await api("GET", `conversations/${encodeURIComponent(location.hash.slice(1))}?since=${here.since}`);
  if (here !== thread) return;
  thread.merge(runs, following?.turn);
  show(following?.turn.run.id ?? thread.branches.latest(thread.last?.run.id ?? null));
}

/** Another tab or program may have gone on with the conversation. If this fails, the user's next request says why. */
export async function catchUp() {
  if (thread.last) await load().catch(() => {});
}

function begin(run) {
  clearBanner();
  if (location.hash !== `#${run.conversation}`) {
    history[location.hash ? "replaceState" : "pushState"](null, "", `#${run.conversation}`);
  }
  const isKnown = thread.branches.all.some(({ id }) => id === run.id); // its first response was lost
  if (!isKnown) thread.branches.add({ ...run, status: "running" });
  show(thread.branches.latest(run.id));
  followLatest();
}

/** A conflict means that the page is out of date, so it catches up before it says what happened. */
async function upToDate(request) {
  try {
    return await request;
  } catch (error) {
    if (error.status === 409) await catchUp();
    throw error;
  }
}

async function start(path, body) {
  const here = thread;
  const run = await upToDate(startRun(path, body));
  if (here === thread) {
    begin(run);
    catchUp();
  }
  attempt(refreshHistory);
}

export async function ask(question, files) {
  if (location.hash && !thread.last) await openConversation(); // it has not loaded yet, or failed to
  await start("runs", { question, files, after: thread.last?.run.id, ...chosen() });
}

/** Ask a turn's question anew, or `question` in its place. Says whether it did. */
async function retry(id, question) {
  if (retrying || following) return false;
  retrying = true;
  await start(`runs/${id}/retry`, question === undefined ? undefined : { question }).finally(() => (retrying = false));
  focusComposer();
  return true;
}

async function carryOn(route, body) {
  const here = thread;
  const turn = thread.last;
  try {
    await upToDate(api("POST", `runs/${turn.run.id}/${route}`, body));
  } catch (error) {
    if (turn.node.isConnected) throw error;
    if (here === thread) showBanner(error); // the form that would show it is gone
    return;
  }
  if (turn !== thread.last) return;
  watch(turn);
  focusComposer();
}

export const stop = () => api("POST", `runs/${thread.last.run.id}/stop`);

/** On a touch screen the focus would bring the keyboard up over the answer. */
export function focusComposer() {
  if (matchMedia("(pointer: fine)").matches && !document.querySelector("dialog")) $("message").focus();
}

export async function openConversation() {
  const here = (thread = new Thread({ retry, carryOn, showVersion, schemaOf, isOperator }));
  setFollowing(null);
  clearBanner();
  markCurrent();
  restoreDraft();
  document.querySelector("main").classList.toggle("empty", !location.hash);
  focusComposer();
  if (!location.hash) return adopt(null);
  try {
    await load();
  } catch (error) {
    if (here !== thread) return;
    if (error.status === 404) {
      history.replaceState(null, "", location.pathname);
      openConversation();
    }
    throw error;
  }
  if (here !== thread) return;
  adopt(thread.last.run.choice);
  followLatest();
}
