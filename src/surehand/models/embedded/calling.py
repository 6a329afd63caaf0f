"""Write the calls of one step, each reviewed by the policy before it counts.

The model first writes what it wants, masked by the schema alone. A mask of known values would turn an
invented value into a wrong real one.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace

from ...core.messages import Call
from ...core.tools import Context, Tool
from ...policy import steps
from ...policy.catalogue import Card
from ...policy.evidence import Evidence
from ...policy.figures import has_spare_figures
from ...policy.leads import own_taker
from ...policy.review import Objection, completed, replacements, review
from .writer import Writer

MAX_PARALLEL = 16
MAX_REFUSALS = 3  # in one step; each costs the time of writing a call
MAX_CHOICES = 20
STRICT = 0.95  # the doubt for a call that we asked for, or that stands beside one which may yet supply its value
log = logging.getLogger("surehand.steer")


def _is_valid(tool: Tool, call: Call) -> bool:
    """For values of ours, which were not written under the tool's grammar."""
    try:
        tool.bind(call.arguments, Context())
    except Exception:  # a validator of the user's may raise anything
        return False
    return True


class Calling:
    def __init__(self, writer: Writer, evidence: Evidence) -> None:
        self.writer, self._evidence, self._profile = writer, evidence, writer.profile
        self.open = [evidence.cards[tool.name] for tool in writer.request.callable]
        """The tools that have not been refused in this step."""
        self.objection: Objection | None = None
        """Why the call that the model wanted was refused."""
        self.refused, self._wished = list[str](), ""

    def as_wished(self, among: Sequence[Card] | None = None) -> tuple[Call, ...]:
        """The calls that the model wants or, if it lacks something for them, a read that may supply it."""
        cards = [card for card in self.open if among is None or card in among]
        if calls := (self._write(cards, forced=False) if cards else ()) or self.checks():
            return calls
        objection = self.objection
        if not (objection and objection.kind in ("invented", "mistyped", "unchecked")):
            return ()
        return self._on_the_way(steps.first_steps(self._evidence, objection.parameter))

    def checks(self) -> tuple[Call, ...]:
        """A read that may settle the condition for which a write was refused."""
        unsettled = self.objection and self.objection.kind in ("unclear", "unchecked")
        return self._on_the_way(steps.checks(self._evidence)) if unsettled else ()

    def _on_the_way(self, cards: Sequence[Card]) -> tuple[Call, ...]:
        return tuple(replace(call, towards=self._wished) for call in self.force(cards))

    def unreviewed(self) -> tuple[Call, ...]:
        """For a caller that demands a call, when the policy has refused all that the model wrote."""
        self.writer.decoder.rewind(0)
        return (self.writer.arguments(self.writer.name(self.writer.request.callable))[0],)

    def force(self, cards: Sequence[Card]) -> tuple[Call, ...]:
        """Have the model call one of these tools, though it did not choose to."""
        while len(self.refused) < MAX_REFUSALS and (left := [card for card in self.open if card in cards]):
            log.debug("forcing one of %s", [card.tool.name for card in left])
            if calls := self._write(left, forced=True):
                return calls
        return ()

    def _write(self, cards: Sequence[Card], forced: bool) -> tuple[Call, ...]:
        writer, profile, calls = self.writer, self._profile, list[Call]()
        start = len(writer.decoder.tokens)
        while True:
            tool = writer.name([card.tool for card in cards])
            named = len(writer.decoder.tokens)
            call, certainty = writer.arguments(tool)
            if profile.steps and (whole := completed(self._evidence, call)) != call and _is_valid(tool, whole):
                call = whole
            if profile.steps and calls and not call.arguments and self._evidence.cards[tool.name].parameters:
                # Its options may come from the calls before it, so it waits for the next step.
                return (replace(calls[0], towards=tool.name), *calls[1:])
            doubtful = self._doubtful([*calls, call], certainty, forced)
            objection = review(self._evidence, call, doubtful, forced, profile.steps) if profile.review else None
            log.debug("%s: %s", call, objection.kind if objection else "accepted")
            if calls and objection and self._is_dispensable(call, objection):
                mended = self._mend(call, objection, doubtful, forced)
                call, objection = (mended, None) if isinstance(mended, Call) else (call, objection)
            if objection and not calls:
                writer.decoder.rewind(named)
                if isinstance(mended := self._mend(call, objection, doubtful, forced), Call):
                    return (mended,)
                writer.decoder.rewind(start)
                self._refuse(tool.name, mended, forced)
            if objection or call in calls:
                return tuple(calls)
            calls.append(call)
            if len(calls) == MAX_PARALLEL or not profile.parallel or not writer.another_call():
                return tuple(calls)

    def _doubtful(self, calls: list[Call], certainty: dict[str, float], forced: bool) -> set[str]:
        """The last call's arguments that the model was unsure of."""
        after_others = any(call.name != calls[-1].name for call in calls)
        strict = self._profile.doubt and (forced or (after_others and not has_spare_figures(self._evidence, calls)))
        return {name for name, chance in certainty.items() if chance < (STRICT if strict else self._profile.doubt)}

    def _is_dispensable(self, call: Call, objection: Objection) -> bool:
        """Whether the refused value is an optional one of a read."""
        parameter = objection.parameter
        return parameter is not None and not parameter.required and self._evidence.cards[call.name].reads

    def _refuse(self, name: str, objection: Objection, forced: bool) -> None:
        if not forced or objection.for_the_user:
            self.objection, self._wished = objection, name
        self.open = [card for card in self.open if card.tool.name != name]
        self.refused.append(name)

    def _rerouted(self, call: Call, objection: Objection, forced: bool) -> Call | None:
        """The model chose a result's value, and the wrong tool for it. The value's label names the right one."""
        parameter, evidence = objection.parameter, self._evidence
        if not (self._profile.steps and objection.kind == "mistyped" and parameter and parameter.required):
            return None
        if steps.is_labelled(evidence, evidence.cards[call.name], parameter):
            return None
        other = own_taker(evidence, call.arguments[parameter.name])
        if other and (card := evidence.cards[other.name]) in self.open and _is_valid(card.tool, other):
            return other if forced else replace(other, towards=call.name)
        return None

    def _mend(self, call: Call, objection: Objection, doubtful: set[str], forced: bool) -> Call | Objection:
        """Drop a refused optional value, or put in its place one that the conversation offers for it."""
        parameter, card = objection.parameter, self._evidence.cards[call.name]
        if objection.for_the_user:
            return objection
        if parameter and card.reads and (rerouted := self._rerouted(call, objection, forced)):
            return rerouted
        if parameter and self._is_dispensable(call, objection):
            call = Call(call.name, {name: value for name, value in call.arguments.items() if name != parameter.name})
        elif parameter and (values := replacements(self._evidence, call, objection, forced)[:MAX_CHOICES]):
            choices = [card.tool.mend({parameter.name: value})[parameter.name] for value in values]
            options = {name: [value] for name, value in call.arguments.items()} | {parameter.name: choices}
            call = self.writer.choose(card.tool, options)
            if not _is_valid(card.tool, call):
                return objection
        else:
            return objection
        return review(self._evidence, call, doubtful - {parameter.name}, False, self._profile.steps) or call
