"""Turn rows into the very tokens that the embedded model reads and writes."""

import datetime
from collections.abc import Iterator, Sequence
from pathlib import Path

from ..core.messages import Call, Message
from ..core.tools import Tool
from ..formats import compact
from ..formats.chat import message_turns
from ..models import EmbeddedModel
from ..models.embedded.checks import Checks
from ..policy.shortlist import shortlist
from .packs import Lesson, Pack
from .rows import Row

CONTEXT = 8192
# Weights in the loss. A decision is one token among many that are easy, or that could as well be others.
_CALL_VERDICT, _DECISION, _ANSWER_VERDICT, _PROSE = 5.0, 3.0, 2.0, 0.6


class Encoder:
    """With `native`, prompts are in the format of the model's own template, as Ollama and others send them."""

    def __init__(self, gguf: Path) -> None:
        runner = EmbeddedModel(gguf, context=256, threads=1, gpu_layers=0, cache_bytes=0, adapter=None).runner()
        self._vocabulary = runner.engine.vocabulary
        self._renderers = {False: runner.renderer.with_format(compact=True), True: runner.renderer.with_own_calls()}
        self._checks = Checks(self._vocabulary)
        turns = [Message("user", "a"), Message("assistant", "\0"), Message("user", "a")]
        closing = self._vocabulary.encode(runner.renderer.render(turns, ()).partition("\0")[2])
        self._end = next((token for token in closing if token in self._vocabulary.ends), self._vocabulary.eos)

    def prompt(
        self, messages: Sequence[Message], tools: Sequence[Tool], today: datetime.date | None, native: bool = False
    ) -> list[int]:
        renderer = self._renderers[native]
        messages, listed, _ = shortlist(messages, tools, CONTEXT // 2, renderer.describe)
        return self._vocabulary.encode_prompt(renderer.render(messages, listed, today))

    def _written(self, message: Message, native: bool = False) -> list[int]:
        renderer = self._renderers[native]
        [turn] = message_turns([message], renderer.profile, renderer.defuse)
        return self._vocabulary.encode_after(turn["content"])

    def _note(self, text: str) -> list[int]:
        return [*self._vocabulary.encode_after(f"{compact.NOTE} {text}"), self._vocabulary.newline] if text else []

    def reply(self, prompt: list[int], message: Message, note: str = "", native: bool = False) -> Lesson:
        noted = [] if native else self._note(note)
        written = self._written(message, native)
        weights = [1.0] * len(noted) + [1.0 if message.calls else _PROSE] * len(written) + [1.0]
        weights[0] = weights[len(noted)] = _DECISION
        if message.calls and not message.text:  # which tool, too
            head = self._vocabulary.encode_after(self._renderers[native].profile.head(message.calls[0].name))
            weights[len(noted) : len(noted) + len(head)] = [_DECISION] * len(head)
        return Lesson(prompt, [*noted, *written, self._end], weights)

    def call_check(self, prompt: list[int], calls: Sequence[Call], verdict: str, note: str = "") -> Lesson:
        """The check that follows the last of `calls`."""
        written = self._note(note) + self._written(Message("assistant", "", tuple(calls)))
        check = self._checks.call
        return Lesson(prompt + written + check.question, [check.token(verdict)], [_CALL_VERDICT])

    def answer_check(self, prompt: list[int], answer: str, verdict: str, note: str = "") -> Lesson:
        written = self._note(note) + self._written(Message("assistant", answer))
        check = self._checks.answer
        return Lesson(prompt + written + check.question, [check.token(verdict)], [_ANSWER_VERDICT])

    def lessons(self, row: Row, native: bool = False) -> Iterator[Lesson]:
        for index, message in enumerate(row.messages):
            label = row.label(index)
            if message.role == "assistant" and label.taught:
                prompt = self.prompt(row.messages[:index], row.tools, row.today, native)
                yield self.reply(prompt, message, label.note, native)


def fits(lesson: Lesson) -> bool:
    return len(lesson.prompt) + len(lesson.reply) <= CONTEXT


def pack(encoder: Encoder, rows: Sequence[Row], size: int, native: bool = False) -> tuple[list[Pack], int]:
    """Packs of whole rows under one tool list, with about `size` tokens beside that; and how many were too long."""
    packs: list[Pack] = []
    filling: dict[str, tuple[Pack, int]] = {}  # by tool list, with the length at which it is full
    skipped = 0
    for row in rows:
        lessons = list(encoder.lessons(row, native))
        if not all(map(fits, lessons)):
            skipped += 1
            continue
        key = compact.tool_list(row.tools)
        if key not in filling or len(filling[key][0].tokens) >= filling[key][1]:
            packs.append(Pack())
            filling[key] = packs[-1], len(lessons[0].prompt) + size
        for lesson in lessons:
            filling[key][0].add(lesson)
    return packs, skipped
