// One conversation on the screen: a turn for each run of the branch that is shown.

import { Branches } from "./branches.js";
import { $, fill } from "./dom.js";
import { Turn } from "./turn.js";

const UNFINISHED = ["running", "paused"];

export class Thread {
  branches = new Branches();
  #turns = new Map(); // of the runs that have been shown
  #line = [];
  #completeUntil = 0; // every run that began before this time is known

  /** `chat` is passed on to the turns. */
  constructor(chat) {
    this.chat = chat;
    fill($("thread"));
  }

  get last() {
    return this.#line.at(-1);
  }

  turn(id) {
    return this.#turns.get(id);
  }

  /** The time from which the server may have news. */
  get since() {
    const unfinished = this.branches.all.filter((run) => UNFINISHED.includes(run.status));
    return Math.min(this.#completeUntil, this.last?.run.created ?? 0, ...unfinished.map((run) => run.created));
  }

  /** Take in what the server listed. `followed` is a turn that gets its news from a stream. */
  merge(runs, followed) {
    const isNews = ({ id, events }) => {
      const turn = this.turn(id);
      return !turn || (turn !== followed && events.length > turn.position + 1);
    };
    const news = runs.filter(isNews);
    for (const { id } of news) this.#turns.delete(id);
    this.branches.add(...news);
    this.#completeUntil = runs.at(-1)?.created ?? this.#completeUntil;
  }

  /** Show the branch that ends with this run. Turns that stay are not moved, so they keep their focus. */
  show(id) {
    const line = this.branches.lineTo(id).map((run) => {
      if (!this.turn(run.id)) this.#turns.set(run.id, new Turn(run, this.chat));
      return this.turn(run.id);
    });
    for (const turn of this.#line) {
      if (!line.includes(turn)) turn.node.remove();
    }
    line.forEach((turn, index) => {
      if (!turn.node.isConnected) $("thread").insertBefore(turn.node, $("thread").children[index] ?? null);
      if (turn !== line.at(-1)) turn.supersede();
      turn.question.setVersions(this.branches.versions(turn.run));
    });
    this.#line = line;
  }
}
