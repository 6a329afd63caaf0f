// One tool call: its arguments and their sources, its result and its time.

import { el, fill, icon, words } from "./dom.js";
import { asText, isScalar } from "./json.js";
import { showFile } from "./media.js";
import { resultBlock } from "./result.js";

const SYMBOLS = {
  running: "loader-circle",
  waiting: "hand",
  done: "check",
  failed: "circle-alert",
  rejected: "ban",
  stopped: "ban",
};
const GIST = 200; // characters
const EMPTY = ["", "[]", "{}"];

export function duration(seconds) {
  return seconds < 0.9995 ? `${Math.max(1, Math.round(seconds * 1000))} ms` : `${seconds.toFixed(1)} s`;
}

/** A character that reverses the text after it could disguise what the user approves. */
function plainly(value) {
  return asText(value, 2).replace(/[\u202a-\u202e\u2066-\u2069]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
}

function sourceBadge(source) {
  const tool = source.match(/^result of (.*)/s)?.[1];
  return el(`span.source${source === "model" ? ".model" : ""}`, {}, words(`source.${tool ? "result" : source}`, tool));
}

/** A result's values without its punctuation, for the card's one line. */
function gist(value) {
  const flat = isScalar(value) ? [value] : Object.values(value);
  const texts = flat.slice(0, 20).map((item) => asText(item));
  return texts.filter((text) => !EMPTY.includes(text)).join(", ").slice(0, GIST);
}

export class Card {
  #summary = el("summary");
  #arguments = el("dl.arguments");
  #media = el("div.media");
  #outcome = el("div.outcome");
  #form = el("div.approval");
  #edited = [];

  constructor(call) {
    const body = el("div.call-body", {}, this.#arguments, this.#form, this.#outcome);
    this.details = el("details.call", {}, this.#summary, body);
    this.node = el("div.step", {}, this.details, this.#media);
    this.#setCall(call);
    this.show("running");
  }

  get state() {
    return this.details.dataset.state;
  }

  show(state, status = words(`state.${state}`), outcome = "") {
    if (this.state === "waiting") this.details.open = Boolean(this.child);
    if (state === "waiting") this.details.open = true;
    this.details.dataset.state = state;
    const line = [gist(this.call.arguments), outcome].filter(Boolean).join("  →  ");
    const parts = [el("b", {}, this.call.name), el("span.gist", {}, line), el("span.state", {}, status)];
    fill(this.#summary, icon(SYMBOLS[state]), parts, icon("chevron-right"));
    fill(this.#form);
  }

  #setCall(call, sources = {}) {
    this.call = call;
    const rows = Object.entries(call.arguments).flatMap(([name, value]) => {
      const source = this.#edited.includes(name) ? "edited" : Object.hasOwn(sources, name) && sources[name];
      return [el("dt", {}, name), el("dd", {}, el("code", {}, plainly(value)), source && sourceBadge(source))];
    });
    fill(this.#arguments, rows);
  }

  start({ call, sources }) {
    this.started = true;
    this.#setCall(call, sources);
    this.show("running");
  }

  ask(form) {
    this.show("waiting");
    fill(this.#form, form);
  }

  decide({ call, verdict }) {
    const differs = (name) => asText(call.arguments[name]) !== asText(this.call.arguments[name]);
    this.#edited = Object.keys(call.arguments).filter(differs);
    this.#setCall(call);
    this.show(verdict === "rejected" ? "rejected" : "running");
  }

  /** Hold the steps of the child run that serves this call. */
  nest(steps) {
    this.child = steps;
    this.#outcome.before(steps.node);
    this.details.open = true;
  }

  finish({ call, seconds, files }) {
    if (this.state === "rejected") return;
    if (call.error != null) this.show("failed", undefined, gist(call.error));
    else this.show("done", seconds ? duration(seconds) : "", files.length ? "" : gist(call.result));
    if (this.child) this.details.open = false;
    fill(this.#outcome, resultBlock(call));
    fill(this.#media, files.map(showFile));
  }
}
