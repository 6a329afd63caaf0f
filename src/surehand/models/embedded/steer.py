"""One reply: decide between calling, asking and answering, and check an answer before it is shown."""

import re
from collections.abc import Callable, Generator
from dataclasses import replace

from ...core.events import Notice
from ...core.messages import Call, Message
from ...core.model import Reply, Request
from ...policy import steps
from ...policy.answers import ask_for, gives_up, left_out, not_done, reminder
from ...policy.evidence import Evidence
from ...policy.figures import unsourced_figure, without_unsourced_asides
from ...policy.language import is_general, is_small_talk, names_something
from ...policy.retries import by_name_alone, next_page
from .calling import Calling, log
from .decoder import Cut
from .writer import Writer

Open = Callable[[Request], Generator[Notice, None, Writer]]
_SENTENCE = re.compile(r"\s*\S.*?(?:[.!?](?=\s)|[。！？]|(?=\n))", re.DOTALL)


class Steer:
    def __init__(self, writer: Writer, reopen: Open) -> None:
        """`reopen` starts the reply again on another prompt."""
        self._reopen = reopen
        self._request, self._profile = writer.request, writer.profile
        self._evidence = Evidence(self._request.messages, self._request.tools)
        self._calling = Calling(writer, self._evidence)
        self._shown, self._confidence = "", 1.0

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
            sure = 0.0 if self._calling.refusals else min(self._confidence, self.writer.sureness)
            return replace(reply, confidence=sure)
        except Cut:
            return Reply(self._shown, cut=True)

    def _call_or_answer(self) -> Generator[str | Notice, None, Reply]:
        evidence, profile, calling = self._evidence, self._profile, self._calling
        opening = len(evidence.turn) == 1 and not evidence.instructions  # instructions may call for a tool anyway
        chatting = profile.review and opening and is_small_talk(evidence.question)
        # With tools in sight, a small model answers these by saying that no tool fits.
        general = profile.steps and len(evidence.messages) == 1 and bool(calling.open)
        general = general and (chatting or is_general(evidence.question))
        if chatting:
            calling.open = []
        if calling.open and not (general and steps.wants_definition(evidence)) and (calls := self._decide()):
            return Reply(calls=calls)
        objection = calling.objection
        if objection and objection.kind in ("unmet", "unclear"):
            return Reply(not_done(evidence, sure=objection.kind == "unmet"))
        if general and not (objection and names_something(evidence.question)):
            yield from self._answer_from(replace(self._request, tools=()))
        elif question := self._question_back():
            return Reply(question)
        elif profile.remind and (note := reminder(evidence)):
            yield from self._answer_from(
                replace(self._request, messages=(*self._request.messages, Message("note", note)))
            )
        return (yield from self._answer())

    def _answer_from(self, request: Request) -> Generator[Notice, None, None]:
        self._calling.writer = yield from self._reopen(request)
        self._calling.open = self._calling.open if request.tools else []

    def _question_back(self) -> str | None:
        objection = self._calling.objection
        if objection and objection.parameter and not self._evidence.results:
            return ask_for(self._evidence, objection.parameter)
        return None

    def _decide(self) -> tuple[Call, ...]:
        evidence, calling = self._evidence, self._calling
        chance = self.writer.chance_of_call()
        log.debug("chance of a call: %.3f", chance)
        self._confidence = max(chance, 1 - chance)
        calls = calling.as_wished() if self.writer.starts_call() else ()
        if chance < self._profile.sure and not (calls and calling.objection) and steps.may_be_unrelated(evidence):
            self.writer.decoder.rewind(0)
            calling.open = []
        elif calls:
            return calls
        if not self._profile.steps:
            return ()
        if (again := next_page(evidence) or by_name_alone(evidence)) and evidence.cards[again.name] in calling.open:
            return (again,)
        for cards in steps.missing_steps(evidence, chance / self._profile.eager):
            if calling.objection and calling.objection.kind in ("unmet", "unclear", "ambiguous"):
                break
            if calls := calling.force(cards):
                self._confidence = chance
                return calls
        return ()

    def _answer(self) -> Generator[str, None, Reply]:
        """With results at hand, the answer is shown a sentence at a time, each once it has been checked."""
        evidence, calling = self._evidence, self._calling
        checked, held, fault = self._profile.answers and bool(evidence.results), "", None
        in_words = checked and "json" not in evidence.said  # or it may hand a result back as it is
        for piece in self.writer.prose(bool(calling.open) and not calling.refusals, in_words):
            held += piece if self._shown or held else piece.lstrip()
            while ready := _first_sentence(held) if checked else held.rstrip():
                held = held[len(ready) :]
                if checked and (fault := self._fault(ready := without_unsourced_asides(evidence, ready))):
                    break
                self._shown += ready
                yield ready
            if fault:
                break
        if self.writer.calling and not fault:
            if calls := calling.as_wished():
                return Reply(self._shown, calls)
            held += f" {self._question_back() or ''}"
        if checked and (fault := fault or self._fault(held := without_unsourced_asides(evidence, held))):
            log.debug("withheld a sentence for: %s", fault)
            held, self._confidence = "", 0.0
            self.writer.decoder.rewind(0)
            if self._profile.steps and (calls := calling.force(steps.further_steps(evidence))):
                return Reply(self._shown, calls)
        rest = held.rstrip()
        if checked and (missing := left_out(evidence, self._shown + rest, self._profile.recap)):
            rest += ("\n\n" if self._shown or rest else "") + missing
        yield rest
        return Reply(self._shown + rest)

    def _fault(self, sentence: str) -> str | None:
        if not self._shown and gives_up(self._evidence, sentence):
            return "giving up"
        return unsourced_figure(self._evidence, sentence)


def _first_sentence(text: str) -> str:
    return found[0] if (found := _SENTENCE.match(text)) else ""
