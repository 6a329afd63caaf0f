// What a run did on the way to its answer: calls, notes and notices. A child run has steps of its own.

import { Card } from "./card.js";
import { el, icon, note, words } from "./dom.js";

const UNFINISHED = ["running", "waiting"];

export function aside(key, text) {
  const summary = el("summary.note", {}, icon("chevron-right"), words(key));
  return el("details.aside", {}, summary, el("p", { dir: "auto" }, text));
}

export class Steps {
  node = el("div.steps");
  #cards = new Map();
  #planned = new Map();

  #card(call) {
    if (!this.#cards.has(call.id)) {
      this.#cards.set(call.id, new Card(call));
      this.node.append(this.#cards.get(call.id).node);
    }
    return this.#cards.get(call.id);
  }

  /** The cards from this run's down to that of the call, which may be a child run's. */
  path(id) {
    // A call that pauses again is pending as ID-2, ID-3 and so on.
    const call = this.#planned.get(id) ?? this.#planned.get(id.replace(/-\d+$/, ""));
    if (call) return [this.#card(call)];
    for (const card of this.#cards.values()) {
      const rest = card.child?.path(id);
      if (rest?.length) return [card, ...rest];
    }
    return [];
  }

  get calling() {
    return [...this.#cards.values()].some((card) => card.state === "running");
  }

  /** Nothing is running any more. */
  halt() {
    for (const card of this.#cards.values()) {
      if (UNFINISHED.includes(card.state)) card.show("stopped");
      card.child?.halt();
    }
  }

  apply(event) {
    switch (event.type) {
      case "said":
        return this.#said(event);
      case "call_started":
        return this.#card(event.call).start(event);
      case "call_finished":
        return this.#card(event.call).finish(event);
      case "decided":
        return this.path(event.call.id).at(-1)?.decide(event);
      case "nested":
        return this.#nested(event);
      case "notice":
        return this.node.append(note("info", event.text));
      case "compacted":
        return this.node.append(note("info", words("compacted")));
      case "handed_over":
        return this.node.append(note("corner-down-right", words("handedOver", event.agent)));
    }
  }

  // A reply without calls is not shown from here: the agent's checks may still change or refuse it.
  #said({ message: { role, text, calls } }) {
    if (role === "note") this.node.append(aside("noteToModel", text));
    if (calls.length && text.trim()) this.node.append(aside("thought", text.trim()));
    for (const call of calls) this.#planned.set(call.id, call);
  }

  #nested({ call_id, event }) {
    const card = this.#cards.get(call_id);
    if (!card.child) card.nest(new Steps());
    if (card.state !== "running") card.show("running");
    card.child.apply(event);
  }
}
