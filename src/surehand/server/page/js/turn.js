// One run in the thread: the question, the steps, the answer, and what can be done next.

import { Answer } from "./answer.js";
import { api } from "./api.js";
import { approvalForm, resultForm } from "./approval.js";
import { copyButton } from "./copy.js";
import { button, el, fill, iconButton, note, words } from "./dom.js";
import { Failure, problem } from "./failure.js";
import { attempt } from "./feedback.js";
import { Question } from "./question.js";
import { sources } from "./sources.js";
import { aside, Steps } from "./steps.js";
import { why } from "./why.js";

const MARKS = { good: "thumbs-up", bad: "thumbs-down" };

export class Turn {
  position = -1; // of the last logged event
  #steps = new Steps();
  #answer = new Answer((text) => this.#steps.node.append(aside("stoppedAnswer", text)));
  #working = el("div.working", { role: "img", data: { name: "working" } });
  #ending = el("div.ending");
  #complete = false; // the next text begins another reply

  /** `chat` has `retry(id, question)`, `carryOn(route, body)`, `showVersion(id)`, `schemaOf(tool)` and `isOperator()`. */
  constructor(run, chat) {
    this.run = run;
    this.chat = chat;
    this.question = new Question(run, chat);
    const parts = [this.question.node, this.#steps.node, this.#answer.node, this.#working, this.#ending];
    this.node = el("article.turn", {}, parts);
    for (const event of run.events ?? []) this.apply(event);
    if (run.status !== "running") this.settle(run);
  }

  apply(event) {
    this.position = event.position ?? this.position;
    if (event.type === "text") {
      this.#answer.write(event.whole || this.#complete ? event.text : this.#answer.text + event.text);
    } else if (event.type === "ended") {
      if (event.status === "cancelled") this.#answer.stop(event.answer || this.#answer.text);
      else this.#answer.write(event.answer, Boolean(event.answer));
    } else {
      const reply = event.message?.role === "assistant" && !event.message.calls.length && !event.problem;
      if (!reply) this.#answer.write("");
      this.#steps.apply(event);
    }
    this.#complete = event.type !== "text";
    this.#working.hidden = Boolean(this.#answer.text) || this.#steps.calling;
  }

  get spoken() {
    return this.run.answer ? this.#answer.node.textContent : this.#ending.innerText;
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
    this.#answer.draw();
    if (run.status === "paused") return this.#ask(run);
    const cited = run.status === "answered" && run.has_passages && sources(run.id);
    fill(this.#ending, cited, this.#outcome(run), this.#actions(run), this.chat.isOperator() && why(run.id));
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

  #outcome({ status, reason, question }) {
    if (status === "answered") return null;
    const failure = new Failure(`run.${status}`, { detail: reason });
    if (status === "exhausted") return Object.assign(problem(failure), { className: "problem mild" });
    if (status === "damaged") return problem(new Failure("error.run_damaged"));
    if (!question) return problem(new Failure("error.question_refused", { detail: reason }));
    const resume = button("resume", () => attempt(() => this.chat.carryOn("resume")), ".last-only");
    if (status === "cancelled") return el("div.stopped", {}, note("ban", words("cancelled")), resume);
    return problem(failure, resume);
  }

  #actions({ id, question, answer }) {
    const retry = iconButton("rotate-ccw", "retry", () => attempt(() => this.chat.retry(id)));
    retry.classList.add("idle-only");
    return el("div.actions", {}, answer && copyButton(answer, "copyAnswer"), this.#marks(), question && retry);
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
