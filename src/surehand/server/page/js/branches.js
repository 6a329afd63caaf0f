// The runs of a conversation. They form a tree: a retry, an edit or a question from a stale tab starts a branch.

const FRUITLESS = ["failed", "exhausted"];

export class Branches {
  #runs = new Map();
  #children = new Map(); // oldest first, by the parent's id or null

  add(...runs) {
    for (const run of runs) this.#runs.set(run.id, run);
    const oldestFirst = this.all.sort((a, b) => a.created - b.created);
    this.#children = Map.groupBy(oldestFirst, (run) => this.#parentOf(run)?.id ?? null);
  }

  get all() {
    return [...this.#runs.values()];
  }

  #parentOf(run) {
    return this.#runs.get(run.parent);
  }

  /** The ids of the runs that were asked at the same point, with its own. */
  versions(run) {
    return this.#children.get(this.#parentOf(run)?.id ?? null).map(({ id }) => id);
  }

  /** From the first run to this one. */
  lineTo(id) {
    const line = [];
    for (let run = this.#runs.get(id); run && !line.includes(run); run = this.#parentOf(run)) line.unshift(run);
    return line;
  }

  /** If this is a retry that came to nothing, the run whose answer still stands. */
  standingAnswer(run) {
    const earlier = this.#runs.get(run.replaces);
    if (!FRUITLESS.includes(run.status) || earlier?.question !== run.question) return null;
    return earlier.status === "answered" ? earlier : this.standingAnswer(earlier);
  }

  /** The id of the newest run that follows this one, or else its own. Given null, the newest of all. */
  latest(id) {
    const following = new Set(this.#children.get(id));
    for (const run of following) this.#children.get(run.id)?.forEach((child) => following.add(child));
    const candidates = [...following].filter((run) => !this.#children.has(run.id) && !this.standingAnswer(run));
    return candidates.sort((a, b) => a.created - b.created).at(-1)?.id ?? id;
  }
}
