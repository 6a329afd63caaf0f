// One run in the thread: the question, the steps, the answer, and what can be done next.

import { api } from "./api.js";
import { approvalForm, resultForm } from "./approval.js";
import { copyButton } from "./copy.js";
import { button, el, fill, iconButton, note, problem, words } from "./dom.js";
import { attempt } from "./feedback.js";
import { renderMarkdown } from "./markdown.js";
import { showFiles } from "./media.js";
import { Steps } from "./steps.js";

const MARKS = { good: "thumbs-up", bad: "thumbs-down" };

export class Turn {
  position = -1; // of the last logged event
  #steps = new Steps();
  #answer = el("div.prose", { dir: "auto", hidden: true });
  #working = el("div.working", { role: "img", data: { name: "working" } });
  #ending = el("div.ending");
  #text = "";
  #complete = false; // the next text begins another reply
  #frame = 0;

  /** `chat` has `retry()`, `carryOn(route, body)` and `schemaOf(tool)`. */
  constructor(run, chat) {
    this.run = run;
    this.chat = chat;
    const asked = run.question && el("p", { dir: "auto" }, run.question);
    const question = el("div.question", {}, showFiles(run.attachments), asked);
    this.node = el("article.turn", {}, question, this.#steps.node, this.#answer, this.#working, this.#ending);
    for (const event of run.events ?? []) this.apply(event);
    if (run.status !== "running") this.settle(run);
  }

  apply(event) {
    this.position = event.position ?? this.position;
    if (event.type === "text") {
      this.#write(event.whole || this.#complete ? event.text : this.#text + event.text);
    } else if (event.type === "ended") {
      if (event.status !== "cancelled") this.#write(event.answer);
    } else {
      const reply = event.message?.role === "assistant" && !event.message.calls.length && !event.problem;
      if (!reply) this.#write("");
      this.#steps.apply(event);
    }
    this.#complete = event.type !== "text";
    this.#working.hidden = Boolean(this.#text) || this.#steps.calling;
  }

  #write(text) {
    this.#text = text;
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    this.#frame = 0;
    this.#answer.hidden = !this.#text;
    renderMarkdown(this.#answer, this.#text);
  }

  get spoken() {
    return this.run.answer ? this.#answer.textContent : this.run.reason;
  }

  /** The run goes on. */
  reopen() {
    this.run.status = "running";
    this.#working.hidden = false;
    fill(this.#ending);
  }

  /** A later question has taken the conversation on, so a call that waited never runs. */
  supersede() {
    this.#steps.halt();
  }

  settle(run) {
    this.run = run;
    this.#working.hidden = true;
    this.#steps.halt();
    this.#draw();
    if (run.status === "paused") this.#ask(run);
    else fill(this.#ending, this.#outcome(run), this.#actions(run));
  }

  #ask({ pending: [call], needs_result }) {
    const cards = this.#steps.path(call.id);
    const card = cards.pop();
    const decide = (decision) => this.chat.carryOn("decision", { call_id: call.id, ...decision });
    const schema = cards.length ? null : this.chat.schemaOf(call.name);
    for (const parent of cards) parent.show("waiting");
    if (needs_result) card.ask(resultForm(decide));
    else card.ask(approvalForm(call, { schema, cutOff: card.started, decide }));
  }

  #outcome({ status, reason }) {
    if (status === "answered") return null;
    if (status === "exhausted") return Object.assign(problem(reason), { className: "problem mild" });
    if (status === "damaged") return problem(reason);
    const onward = () => attempt(() => this.chat.carryOn("resume"));
    const resume = this.position > 0 || status === "interrupted" ? button("resume", onward, ".last-only") : null;
    if (status === "cancelled") return el("div.stopped", {}, note("ban", words("cancelled")), resume);
    return problem(status === "failed" ? reason : words("interrupted"), resume);
  }

  #actions({ answer }) {
    const retry = iconButton("rotate-ccw", "retry", () => attempt(() => this.chat.retry()));
    retry.classList.add("last-only");
    return el("div.actions", {}, answer && copyButton(answer, "copyAnswer"), this.#marks(), retry);
  }

  #marks() {
    const choose = async (chosen) => {
      const mark = this.run.mark === chosen ? "" : chosen;
      await api("PUT", `runs/${this.run.id}/mark`, { mark });
      this.run.mark = mark;
      draw();
    };
    const buttons = Object.keys(MARKS).map((mark) => iconButton(MARKS[mark], mark, () => attempt(() => choose(mark))));
    const draw = () => buttons.forEach((node) => (node.ariaPressed = String(node.dataset.label === this.run.mark)));
    draw();
    return buttons;
  }
}
