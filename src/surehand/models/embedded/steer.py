"""One reply: decide between calling, asking and answering, and check an answer before it is shown."""

import itertools
import re
from collections.abc import Callable, Generator
from dataclasses import replace

from ...core.errors import ContextOverflow
from ...core.events import Notice
from ...core.messages import Call
from ...core.model import Reply, Request
from ...policy import steps
from ...policy.answers import claims_a_change, gives_up, left_out, unsourced_name
from ...policy.catalogue import Card
from ...policy.evidence import Evidence, fold
from ...policy.figures import unsourced_figure, without_unsourced_asides
from ...policy.goals import has_arrived, open_goals
from ...policy.language import GIVES_UP, names_something
from ...policy.leads import stands_at_a_fork
from ...policy.opening import answers_best_alone, has_a_code, is_chat, may_be_unrelated, spells_out, wants_definition
from ...policy.questions import ask_for, ask_which, put_to_the_user
from ...policy.reminder import reflection, reminded
from ...policy.retries import by_name_alone, next_page
from ...policy.review import Objection
from ...policy.wishes import untried
from .calling import Calling, log
from .decoder import Cut
from .writer import Writer

Open = Callable[[Request], Generator[Notice, None, Writer]]
Write = Callable[[Calling, list[Card]], tuple[Call, ...]]
_NAME = 64  # tokens
_SENTENCE = re.compile(r"\s*\S.*?(?:[.!?](?=\s)|[。！？]|(?=\n))", re.DOTALL)


class Steer:
    def __init__(self, writer: Writer, reopen: Open) -> None:
        """`reopen` starts the reply again on another prompt."""
        self._reopen = reopen
        self._request, self._profile = writer.request, writer.profile
        self._evidence = Evidence(self._request.messages, self._request.tools)
        self._calling = Calling(writer, self._evidence)
        self._shown, self._confidence = "", 1.0
        self._could_look = False  # the question names something that a tool might know

    @property
    def writer(self) -> Writer:
        return self._calling.writer

    def reply(self) -> Generator[str | Notice, None, Reply]:
        try:
            if self._request.output:
                return Reply(self.writer.data(self._request.output))
            if self._request.grammar:
                for piece in self.writer.syntax(self._request.grammar):
                    self._shown += piece
                    yield piece
                return Reply(self._shown)
            if self._request.must_call and self._calling.open:
                return Reply(calls=self._calling.as_wished() or self._calling.unreviewed())
            reply = yield from self._call_or_answer()
            sure = 0.0 if self._calling.refused else min(self._confidence, self.writer.sureness)
            return replace(reply, confidence=sure)
        except Cut:
            return Reply(self._shown, cut=True)

    def _call_or_answer(self) -> Generator[str | Notice, None, Reply]:
        evidence, profile, calling = self._evidence, self._profile, self._calling
        general = profile.steps and bool(calling.open) and answers_best_alone(evidence)
        if profile.review and is_chat(evidence):
            calling.open = []
        if calling.open and not (general and wants_definition(evidence)) and (calls := self._decide()):
            return Reply(calls=calls)
        objection = calling.objection
        self._could_look = profile.answers and bool(calling.open) and names_something(evidence.question)
        if objection and objection.for_the_user:
            return Reply(put_to_the_user(evidence, objection))
        if profile.steps and evidence.results and stands_at_a_fork(evidence) and open_goals(evidence):
            return Reply(ask_which(evidence))
        undecided = evidence.results or not (objection or (general and not has_a_code(evidence)))
        if profile.reflect and undecided and (calls := (yield from self._on_reflection())):
            return Reply(calls=calls)
        if general and not (objection and names_something(evidence.question)):
            yield from self._answer_from(replace(self._request, tools=()))
        elif question := self._question_back():
            return Reply(question)
        elif profile.remind and (messages := reminded(evidence)):
            yield from self._answer_from(replace(self._request, messages=messages))
        return (yield from self._answer())

    def _on_reflection(self) -> Generator[Notice, None, tuple[Call, ...]]:
        """A call of the tool that the model names as the next one. To name one that has answered is to be done."""
        evidence, request = self._evidence, self._request
        if not (cards := [card for card in untried(evidence) if card in self._calling.open]):
            return ()
        try:
            writer = yield from self._reopen(replace(request, messages=reflection(evidence), max_tokens=_NAME))
            named = writer.word(list(dict.fromkeys([*evidence.cards, "none", "None"])))
        except (ContextOverflow, Cut):  # there is still room for an answer
            return ()
        log.debug("named as next: %s", named)
        cards = [card for card in cards if card.tool.name == named]
        return (yield from self._afresh(Calling.as_wished, cards)) if cards else ()

    def _answer_from(self, request: Request) -> Generator[Notice, None, None]:
        self._calling.writer = yield from self._reopen(request)
        self._calling.open = self._calling.open if request.tools else []

    def _question_back(self) -> str | None:
        objection = self._calling.objection
        if objection and objection.parameter and not self._evidence.results:
            return ask_for(objection.parameter, self._evidence.question)
        return None

    def _decide(self) -> tuple[Call, ...]:
        evidence, calling = self._evidence, self._calling
        chance = self.writer.chance_of_call()
        log.debug("chance of a call: %.3f", chance)
        self._confidence = max(chance, 1 - chance)
        calls = calling.as_wished() if self.writer.starts_call() else ()
        grounded = calls and (calling.objection or spells_out(evidence, calls))
        if chance < self._profile.sure and not grounded and may_be_unrelated(evidence):
            self.writer.decoder.rewind(0)
            calling.open = []
        elif calls:
            return calls
        if not self._profile.steps:
            return ()
        if (again := next_page(evidence) or by_name_alone(evidence)) and evidence.cards[again.name] in calling.open:
            return (again,)
        for cards in steps.missing_steps(evidence, chance / self._profile.eager):
            if calling.objection and calling.objection.for_the_user:
                break
            if calls := calling.force(cards) or calling.checks():
                self._confidence = chance
                return calls
        return ()

    def _answer(self) -> Generator[str | Notice, None, Reply]:
        """With results at hand, the answer is shown a sentence at a time, each once it has been checked."""
        evidence, calling, held = self._evidence, self._calling, ""
        checked = self._profile.answers and bool(evidence.results)
        in_words = checked and "json" not in evidence.said  # or it may hand a result back as it is
        pieces = self.writer.prose(bool(calling.open) and not calling.refused, in_words)
        for piece in itertools.chain(pieces, [None]):
            held += (piece if self._shown or held else piece.lstrip()) if piece else ""
            if piece is None and self.writer.calling:
                if calls := calling.as_wished():
                    return Reply(self._shown, calls)
                held += f" {self._question_back() or ''}"
            watched = checked or (self._could_look and not self._shown)
            while ready := _first_sentence(held) if watched and piece is not None else held.rstrip():
                held, ready = held[len(ready) :], without_unsourced_asides(evidence, ready) if checked else ready
                if watched and (outcome := (yield from self._instead_of(ready))) is not None:
                    return Reply(self._shown, outcome) if outcome else (yield from self._end(checked))
                self._shown += ready
                yield ready
        return (yield from self._end(checked))

    def _end(self, checked: bool) -> Generator[str, None, Reply]:
        if checked and (missing := left_out(self._evidence, self._shown, self._profile.recap)):
            yield (rest := ("\n\n" if self._shown else "") + missing)
            self._shown += rest
        return Reply(self._shown)

    def _instead_of(self, sentence: str) -> Generator[Notice, None, tuple[Call, ...] | None]:
        """The step that a sentence shows to be missing. No calls if it is only withheld, and None if it may stand."""
        evidence, first = self._evidence, not self._shown
        if not evidence.results:
            if not (first and GIVES_UP.search(sentence)):
                return None
            return (yield from self._try(steps.first_steps(evidence))) or None
        made_up = any(check(evidence, sentence) for check in (unsourced_figure, unsourced_name, claims_a_change))
        if (sorry := first and gives_up(evidence, sentence)) or made_up:
            log.debug("withheld: %s", sentence)
            self._confidence = 0.0
            done = has_arrived(evidence) or self._calling.objection == Objection("repeat")
            done |= fold(sentence) == fold(evidence.question)
            return () if sorry and done else (yield from self._try(steps.further_steps(evidence, True)))
        return (first and (yield from self._try(steps.look_ups_of(evidence, sentence)))) or None

    def _try(self, cards: list[Card]) -> Generator[Notice, None, tuple[Call, ...]]:
        if not (self._profile.steps and cards):
            return ()
        return (yield from self._afresh(Calling.force, [c for c in cards if c.tool.name not in self._calling.refused]))

    def _afresh(self, write: Write, cards: list[Card]) -> Generator[Notice, None, tuple[Call, ...]]:
        """Write a call in a reply of its own, so that the answer can go on if none comes of it."""
        calling = Calling((yield from self._reopen(self._request)), self._evidence)
        if calls := write(calling, cards):
            self._calling, self._confidence = calling, 0.0
        return calls


def _first_sentence(text: str) -> str:
    return found[0] if (found := _SENTENCE.match(text)) else ""
