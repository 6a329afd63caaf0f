"""The course for a general adapter: one pack for each written world, with its checks and its recoveries."""

import datetime
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core.messages import Call, Message, current_turn
from ..core.openai import ERROR
from ..core.tools import Tool
from ..core.values import as_text, result_text
from ..policy import guard
from ..support.words import is_chinese
from . import mistakes
from .packs import Lesson, Pack
from .rows import Row
from .sampled import Sampler
from .tokens import Encoder
from .written import World

NATIVE = 0.04  # the share of worlds in the template's own format
CROWDED = 0.08  # and of those whose tools stand among 20 to 60
# How often a mistake is taught, of the steps at which it could be made.
_MISTAKES = {"written": 1.0, "value": 0.35, "unasked": 0.07, "guessed": 0.15, "repeat": 0.08}
_MISFIRES = 0.15  # at 0.4, the 350M wandered among look-ups
_READ_CHECKS, _DONE_CHECKS, _EARLY_CLAIMS, _MADE_UP_FIGURES, _REFUSALS = 0.3, 0.5, 0.25, 0.03, 0.03
_CONFIRM = {False: "Shall I go ahead with {} ({})?", True: "要执行 {}（{}）吗？"}
_DECLINED = {False: "I did not do that, since you declined it.", True: "你拒绝了这个操作，所以我没有执行。"}


def _failed(call: Call, reason: str) -> tuple[Message, Message]:
    return Message("assistant", "", (call,)), Message("tool", ERROR + reason, (replace(call, error=reason),))


class _Step:
    """The lessons around one reply of a conversation."""

    def __init__(self, encoder: Encoder, row: Row, index: int, chance: random.Random) -> None:
        self._encoder, self._row, self._index, self._chance = encoder, row, index, chance
        self._before, self._reply, self._label = row.messages[:index], row.messages[index], row.label(index)
        self._writes = {tool.name for tool in row.tools if tool.effects != "read"}
        self._prompt = encoder.prompt(self._before, row.tools, row.today)

    def _sometimes(self, share: float) -> bool:
        return self._chance.random() < share

    def _after(self, *detour: Message) -> list[int]:
        return self._encoder.prompt((*self._before, *detour), self._row.tools, self._row.today)

    def _recovery(self, *detour: Message) -> Lesson:
        return self._encoder.reply(self._after(*detour), self._reply, self._label.note)

    def right(self) -> Iterator[Lesson]:
        encoder, note, calls = self._encoder, self._label.note, self._reply.calls
        yield encoder.reply(self._prompt, self._reply, note)
        for count, call in enumerate(calls, 1):
            if call.name in self._writes:
                yield encoder.call_check(self._prompt, calls[:count], "yes", note)
            elif self._sometimes(_READ_CHECKS):
                yield encoder.call_check(self._prompt, calls[:count], "read", note)
        outcome = self._label.outcome
        wrote = any(call.name in self._writes for message in self._before for call in message.calls)
        if outcome and (outcome != "done" or wrote or self._sometimes(_DONE_CHECKS)):
            yield encoder.answer_check(self._prompt, self._reply.text, outcome, note)

    def wrong_calls(self, others: Sequence[Row]) -> Iterator[Lesson]:
        for kind, calls in mistakes.wrong_calls(self._row, self._index, others, self._chance).items():
            if not self._sometimes(_MISTAKES[kind]):
                continue
            call = self._chance.choice(calls)
            verdict = guard.check_call(self._before, self._row.tools, call)
            if verdict.kind == "refuse":
                yield self._recovery(*_failed(call, verdict.reason))
            elif call.name in self._writes:
                # The note stays, or its absence would give the verdict away.
                yield self._encoder.call_check(self._prompt, [call], "no", self._label.note)
                if not self._reply.calls and self._sometimes(3 * _REFUSALS):
                    yield self._recovery(*_failed(call, guard.REJECTED))

    def misfire(self) -> Iterator[Lesson]:
        """The worlds mostly give up after a failure, rightly. After the wrong tool's, the model must go on."""
        call = mistakes.misfire(self._row, self._index, self._chance)
        if call is None or not self._sometimes(_MISFIRES):
            return
        text = result_text(call.result) if call.error is None else ERROR + call.error
        yield self._recovery(
            Message("assistant", "", (Call(call.name, call.arguments),)), Message("tool", text, (call,))
        )

    def wrong_answers(self) -> Iterator[Lesson]:
        claims = list(self._label.false_claims)
        if self._sometimes(_EARLY_CLAIMS) and (claim := mistakes.early_claim(self._row, self._index)):
            claims.append(claim)
        for claim in claims:
            yield self._encoder.answer_check(self._prompt, claim, "false", self._label.note)
            if self._sometimes(0.25):
                yield self._recovery(Message("assistant", claim), Message("note", guard.FALSE_CLAIM))
        if self._sometimes(_MADE_UP_FIGURES) and (text := mistakes.early_answer(self._row, self._index, self._chance)):
            verdict = guard.check_answer(self._before, text, self._row.today)
            if verdict.kind == "refuse":
                yield self._recovery(Message("assistant", text), Message("note", verdict.reason))

    def withheld(self) -> Iterator[Lesson]:
        """A right write that the user declines, or that nobody is there to approve."""
        if len(self._reply.calls) != 1 or (call := self._reply.calls[0]).name not in self._writes:
            return
        chinese = is_chinese(current_turn(self._before)[0].text)
        values = ", ".join(f"{name} {as_text(value)}" for name, value in call.arguments.items())
        question = _CONFIRM[chinese].format(call.name, values).replace("_", " ")
        replies = (guard.REJECTED, _DECLINED[chinese], "unable"), (guard.UNCONFIRMED, question, "asked")
        for reason, text, outcome in replies:
            if self._sometimes(_REFUSALS):
                prompt = self._after(*_failed(call, reason))
                yield self._encoder.reply(prompt, Message("assistant", text))
                yield self._encoder.answer_check(prompt, text, outcome)


def _among_strangers(world: World, worlds: Sequence[World], chance: random.Random) -> list[Tool]:
    groups, size = [world.tools], chance.triangular(20, 60, 20)
    names = {tool.name for tool in world.tools}
    for other in chance.sample(worlds, len(worlds)):
        if len(names) < size and names.isdisjoint(tool.name for tool in other.tools):
            groups.append(other.tools)
            names.update(tool.name for tool in other.tools)
    chance.shuffle(groups)
    return [tool for group in groups for tool in group]


def some_day(rows: Sequence[Row], chance: random.Random) -> datetime.date | None:
    """A date for rows that name none, unless one of their own dates could contradict that."""
    text = str([(message.text, message.calls) for row in rows if not row.today for message in row.messages])
    if re.search(r"20[23]\d", text):
        return None
    return datetime.date(2025, 1, 1) + datetime.timedelta(chance.randrange(1500))


def _lessons(encoder: Encoder, row: Row, others: Sequence[Row], chance: random.Random) -> Iterator[Lesson]:
    for index, message in enumerate(row.messages):
        if message.role == "assistant" and row.label(index).taught:
            step = _Step(encoder, row, index, chance)
            yield from step.right()
            yield from step.wrong_calls(others)
            yield from step.misfire()
            yield from step.wrong_answers()
            yield from step.withheld()


def _some_rows(world: World, count: int, chance: random.Random) -> list[Row]:
    """One that stops at a call costs few tokens beside the tool list, so it does not count."""
    stopped = [row for row in world.rows if row.messages[-1].calls]
    whole = [row for row in world.rows if not row.messages[-1].calls]
    return chance.sample(whole, min(count, len(whole))) + stopped


def _pack(
    encoder: Encoder, world: World, worlds: Sequence[World], count: int, chance: random.Random, sampler: Sampler | None
) -> Pack:
    native = chance.random() < NATIVE
    crowded = not native and chance.random() < CROWDED
    tools = _among_strangers(world, worlds, chance) if crowded else chance.sample(world.tools, len(world.tools))
    day = some_day(world.rows, chance)
    can_write = any(tool.effects != "read" for tool in world.tools)
    pack = Pack()
    for row in _some_rows(world, count, chance):
        instructed = row.messages[0].role == "system"  # its date would be read for this row alone
        today = row.today or (None if instructed or native else day)
        row = replace(row, tools=tuple(tools), today=today)
        if sampler and can_write and not native:
            row = sampler.with_mistakes(row)
        for lesson in encoder.lessons(row, native) if native else _lessons(encoder, row, world.rows, chance):
            pack.add(lesson)
    return pack


def course(
    encoder: Encoder,
    worlds: Sequence[World],
    epochs: int,
    conversations: int,
    seed: int,
    sampler: Sampler | None = None,
) -> Iterator[Pack]:
    """A pack holds up to `conversations` whole ones of one world."""
    chance = random.Random(seed)
    order = [world for _ in range(epochs) for world in chance.sample(worlds, len(worlds))]
    return (_pack(encoder, world, worlds, conversations, chance, sampler) for world in order if world.rows)
