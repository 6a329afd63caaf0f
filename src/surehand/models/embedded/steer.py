"""One reply: calls or an answer, with how sure the model was of it."""

from collections.abc import Callable, Generator
from dataclasses import replace
from typing import Any

from ...core.messages import Call
from ...core.model import Reply
from ...core.tools import Tool
from .checks import Checks
from .decoder import Cut
from .second_thoughts import SecondThoughts
from .writer import Writer

MAX_PARALLEL = 16
FALSE = 0.7  # the chance from which an answer counts as a false claim
SURE = 0.6  # and from which its outcome counts as known

Doubt = Callable[[Call], float]


class Steer:
    def __init__(self, writer: Writer, checks: Checks | None, ask: Doubt) -> None:
        """A model that was not trained on `checks` is asked about its calls in plain words, through `ask`."""
        self._writer = writer
        self._request = writer.request
        self._profile = writer.profile
        self._checks = checks
        self._ask = ask
        self._text = ""

    def reply(self) -> Generator[str, None, Reply]:
        try:
            if self._request.output or self._request.grammar:
                self._writer.begin_answer()
            if self._request.output:
                return Reply(self._writer.data(self._request.output))
            if self._request.grammar:
                for piece in self._writer.syntax(self._request.grammar):
                    self._text += piece
                    yield piece
                return Reply(self._text)
            reply = yield from self._calls_or_answer()
            return replace(reply, confidence=self._writer.sureness)
        except Cut:
            return Reply(self._text, cut=True)

    def _calls_or_answer(self) -> Generator[str, None, Reply]:
        writer = self._writer
        if calls := self._opening_calls():
            return Reply(calls=calls)

        writer.begin_answer()
        held = ""  # white space, which is dropped at either end of an answer
        for piece in writer.prose(may_call=bool(self._request.callable)):
            held += piece if self._text else piece.lstrip()
            if ready := held.rstrip():
                held = held[len(ready) :]
                self._text += ready
                yield ready
        if writer.calling:
            return Reply(self._text, self._calls())
        return self._answer()

    def _opening_calls(self) -> tuple[Call, ...]:
        """There are none if the model answers, whether at once or on second thoughts."""
        writer, request = self._writer, self._request
        second_thoughts = SecondThoughts(writer.decoder, request)
        may_note = self._profile.compact and bool(request.tools)
        may_call = bool(request.callable)
        while True:
            if may_note and writer.note():
                may_note = False
            if not (may_call and (request.must_call or writer.starts_call())):
                return ()
            if calls := self._calls(second_thoughts):
                return calls

    def _calls(self, second_thoughts: SecondThoughts | None = None) -> tuple[Call, ...]:
        writer = self._writer
        calls: list[Call] = []
        unasked: dict[int, tuple[Tool, float]] = {}  # by the call's position, with the chance of its least likely token
        while True:
            start = len(writer.decoder.tokens)
            tool = writer.name(writer.choices)
            named = len(writer.decoder.tokens)
            call = writer.arguments(tool)
            if second_thoughts and not calls and second_thoughts.takes_back(tool, call, start, named):
                return ()
            if call in calls:  # the model is in a rut
                break
            if self._checks and self._is_checked(tool):
                call = replace(call, doubt=self._trained_doubt(self._checks, tool, start))
            elif self._is_checked(tool):
                unasked[len(calls)] = tool, writer.certainty(start)
            calls.append(call)
            is_last = len(calls) == MAX_PARALLEL or not self._profile.parallel
            if is_last or not writer.another_call():
                break
        for position, (tool, certainty) in unasked.items():
            calls[position] = replace(calls[position], doubt=self._asked_doubt(calls[position], tool, certainty))
        return tuple(calls)

    def _asked_doubt(self, call: Call, tool: Tool, certainty: float) -> float:
        """Asking takes a prompt of its own, so it must wait until all calls are written."""
        doubt = self._ask(call)
        if not tool.effects:  # it may be a look-up, whose values are often unsure and do no harm
            return doubt
        return round(1 - (1 - doubt) * certainty, 3)

    def _is_checked(self, tool: Tool) -> bool:
        return self._request.checked and tool.effects != "read" and tool.pauses_on_doubt

    def _trained_doubt(self, checks: Checks, tool: Tool, start: int) -> float:
        """The chance that the call changes something, times the chance that it is not what the user asked for."""
        chances = checks.call.ask(self._writer.decoder)
        if not chances:
            return 1.0
        is_change = chances["yes"] + chances["no"]
        asked_for = chances["yes"] / max(is_change, 1e-9)
        unsure = 1 - asked_for * self._writer.certainty(start)
        if tool.effects:  # the tool says itself that it changes something
            return round(unsure, 3)
        return round(is_change * unsure, 3)

    def _answer(self) -> Reply:
        is_checked = self._request.checked and self._request.tools
        if not (self._checks and is_checked):
            return Reply(self._text)
        chances = self._checks.answer.ask(self._writer.decoder)
        if chances.pop("false", 0.0) >= FALSE:
            return Reply(self._text, false_claim=True)
        outcome: Any = next((verdict for verdict, chance in chances.items() if chance >= SURE), None)
        return Reply(self._text, outcome=outcome)
