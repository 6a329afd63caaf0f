"""One reply: decide between calling and answering, then write it under the policy's checks.

The model first writes what it wants, unmasked but for the schema. A mask of known values would turn an
invented value into a wrong real one.
"""

import logging
import re
from collections.abc import Generator, Sequence
from dataclasses import replace

from ...core.messages import Call
from ...core.model import Reply
from ...policy import steps
from ...policy.answers import ask_for, left_out, not_done, unsourced_figure
from ...policy.catalogue import Card, Parameter
from ...policy.evidence import Evidence, came_to_nothing
from ...policy.language import GIVES_UP, asks_meaning, content, is_general, is_small_talk, names_something
from ...policy.review import Objection, replacements, review
from .decoder import Cut
from .writer import Writer

MAX_PARALLEL = 16
ATTEMPTS = 3  # calls written for one step
_SENTENCE = re.compile(r".*?\S.*?(?:[.!?](?=\s)|[。！？]|(?=\n))", re.DOTALL)
log = logging.getLogger("surehand.steer")


class Steer:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._request, self._profile = writer, writer.request, writer.profile
        self._evidence = Evidence(self._request.messages, self._request.tools)
        self._open = [self._evidence.cards[tool.name] for tool in self._request.callable]  # not yet refused
        self._wish: Objection | None = None  # why the call that the model wanted was refused
        self._wished, self._refusals = "", 0
        self._shown = ""

    def reply(self) -> Generator[str, None, Reply | None]:
        """Yields the answer's pieces. Returns None for a question that is better answered without tools."""
        evidence, profile = self._evidence, self._profile
        try:
            if self._request.output:
                return Reply(self._writer.data(self._request.output))
            if (
                profile.review
                and len(evidence.turn) == 1
                and is_small_talk(evidence.question)
                and not evidence.instructions
            ):
                self._open = []
            general = profile.steps and len(evidence.turn) == 1 and bool(self._open) and is_general(evidence.question)
            if (
                general
                and asks_meaning(evidence.question)
                and not any(p.free for c in self._open for p in c.required)
                and not steps.linked_steps(evidence)
            ):
                return None
            if self._open and (calls := self._decide()):
                return Reply(calls=calls)
            if self._wish and self._wish.kind in ("unmet", "unclear"):
                return Reply(not_done(evidence, self._wish.kind == "unmet"))
            if general and not (self._wish and names_something(evidence.question)) and not evidence.instructions:
                return None
            if parameter := self._needs_value():
                return Reply(ask_for(evidence, parameter))
            return (yield from self._answer())
        except Cut:
            return Reply(self._shown, cut=True)

    def _needs_value(self) -> Parameter | None:
        wish = self._wish
        return wish.parameter if wish and wish.parameter and not self._evidence.results else None

    def _decide(self) -> tuple[Call, ...]:
        evidence, profile, writer = self._evidence, self._profile, self._writer
        chance = writer.chance_of_call()
        log.debug("chance of a call: %.3f", chance)
        if writer.starts_call() and (calls := self._as_wished()):
            return calls
        if not profile.steps or (self._wish and self._wish.kind in ("unmet", "unclear", "ambiguous")):
            return ()
        if not evidence.results:
            likely = chance >= profile.eager * (10 if is_general(evidence.question) else 2)
            return self._try("eager", steps.first_steps(evidence)) if likely or evidence.instructions else ()
        if (page := steps.next_page(evidence)) and any(card.tool.name == page.name for card in self._open):
            return (page,)
        if all(map(came_to_nothing, evidence.latest)):
            return self._try("given", steps.given_steps(evidence)) or self._try(
                "other", steps.other_takers(evidence, chance >= 0.1)
            )
        if (
            calls := self._try("goal", steps.ready_goals(evidence))
            or self._try("named", steps.named_steps(evidence))
            or self._try("ordered", steps.ordered_writes(evidence))
        ):
            return calls
        if steps.is_settled(evidence) and not steps.open_goals(evidence):
            return ()
        linked = steps.linked_steps(evidence)
        if chance >= profile.eager:
            return self._try("likely", linked or steps.possible_steps(evidence))
        return self._try("linked", linked) if steps.seems_unfinished(evidence) else ()

    def _as_wished(self) -> tuple[Call, ...]:
        """The calls that the model wants or, if it lacks something for them, a read that may supply it."""
        if calls := self._call(self._open, forced=False):
            return calls
        if not (self._profile.steps and self._wish and self._wish.kind in ("invented", "mistyped", "unchecked")):
            return ()
        calls = self._try("first", steps.first_steps(self._evidence, self._wish.parameter))
        # A tool called with a made-up value, that the question does not speak of, was a guess and is no goal.
        meant = self._wish.kind != "invented" or self._evidence.cards[self._wished].words & content(
            self._evidence.question
        )
        return tuple(replace(call, towards=self._wished if meant else None) for call in calls)

    def _try(self, why: str, cards: Sequence[Card]) -> tuple[Call, ...]:
        """Have the model call one of these tools, though it did not choose to."""
        while self._refusals < ATTEMPTS and (left := [card for card in self._open if card in cards]):
            log.debug("trying %s: %s", why, [card.tool.name for card in left])
            if calls := self._call(left, forced=True):
                return calls
        return ()

    def _call(self, cards: Sequence[Card], forced: bool) -> tuple[Call, ...]:
        writer, calls = self._writer, list[Call]()
        start = len(writer.decoder.tokens)
        while True:
            tool = writer.name([card.tool for card in cards])
            named = len(writer.decoder.tokens)
            call, certainty = writer.arguments(tool)
            # A value is more suspect in a call that we asked for, and beside a call that may yet supply it.
            strict = forced or any(earlier.name != tool.name for earlier in calls)
            doubt = 0.95 if strict and self._profile.doubt else self._profile.doubt
            doubtful = {name for name, chance in certainty.items() if chance < doubt}
            objection = (
                review(self._evidence, call, doubtful, forced, self._profile.steps) if self._profile.review else None
            )
            log.debug("%s: %s", call, objection.kind if objection else "ok")
            if not (objection or call in calls):
                calls.append(call)
                if len(calls) < MAX_PARALLEL and self._profile.parallel and writer.another_call():
                    continue
            elif objection and not calls:
                writer.decoder.rewind(named)
                if not isinstance(mended := self._mend(call, objection, doubtful, forced), Objection):
                    return (mended,)
                if not forced:
                    self._wish, self._wished = mended, tool.name
                self._refusals += 1
                self._open = [card for card in self._open if card.tool is not tool]
                writer.decoder.rewind(start)
            return tuple(calls)

    def _mend(self, call: Call, objection: Objection, doubtful: set[str], forced: bool) -> Call | Objection:
        """Drop a refused optional value, or put in its place one that the conversation offers for it."""
        parameter, card = objection.parameter, self._evidence.cards[call.name]
        if parameter and not parameter.required and card.reads:
            call = Call(call.name, {name: value for name, value in call.arguments.items() if name != parameter.name})
        elif parameter and (values := replacements(self._evidence, call, objection, forced)[:20]):
            choices = [card.tool.mend({parameter.name: value})[parameter.name] for value in values]
            fixed = {name: [value] for name, value in call.arguments.items()} | {parameter.name: choices}
            call = self._writer.choose(card.tool, fixed)
        else:
            return objection
        return review(self._evidence, call, doubtful - {parameter.name}, False, self._profile.steps) or call

    def _answer(self) -> Generator[str, None, Reply]:
        """With results at hand, each sentence is checked before it is shown."""
        evidence, writer = self._evidence, self._writer
        checked, held, fault = self._profile.answers and bool(evidence.results), "", None
        for piece in writer.prose(may_call=bool(self._open) and not self._refusals):
            held += piece if self._shown or held else piece.lstrip()
            while ready := (m[0] if (m := _SENTENCE.match(held)) else "") if checked else held.rstrip():
                if checked and (fault := self._fault(ready)):
                    break
                held, self._shown = held[len(ready) :], self._shown + ready
                yield ready
            if fault:
                break
        if writer.calling and not fault:
            if calls := self._as_wished():
                return Reply(self._shown, calls)
            if parameter := self._needs_value():
                held = " " + ask_for(evidence, parameter)
        if checked and (fault := fault or self._fault(held)):
            log.debug("withheld (%s): %s", fault, held)
            held = ""
            writer.decoder.rewind(0)
            if self._profile.steps and (
                calls := self._try("unsourced", steps.linked_steps(evidence) + steps.possible_steps(evidence))
            ):
                return Reply(self._shown, calls)
        rest = held.rstrip()
        if checked and (missing := left_out(evidence, self._shown + rest, self._profile.recap)):
            rest += ("\n\n" if self._shown or rest else "") + missing
        yield rest
        return Reply(self._shown + rest)

    def _fault(self, sentence: str) -> str | None:
        evidence = self._evidence
        if (
            not self._shown
            and GIVES_UP.search(sentence)
            and not any(map(came_to_nothing, evidence.latest))
            and not GIVES_UP.search(evidence.found)
        ):
            return "gives up"
        return unsourced_figure(evidence, sentence)
