"""Turn rows into the very tokens that the embedded model reads and writes, packed so that none is read twice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..core.messages import Message
from ..core.tools import Tool
from ..formats.chat import plain_turns
from ..models import EmbeddedModel
from ..models.embedded.engine import common_prefix
from ..policy.evidence import Evidence
from ..policy.opening import answers_best_alone
from ..policy.reminder import reminded
from ..policy.shortlist import shortlist
from .rows import Row

CONTEXT = 8192


@dataclass(frozen=True)
class Lesson:
    prompt: list[int]
    reply: list[int]


class Encoder:
    def __init__(self, gguf: Path) -> None:
        self._runner = EmbeddedModel(gguf, context=256, threads=1, gpu_layers=0, cache_bytes=0)._load()
        self._renderer, self._vocabulary = self._runner.renderer, self._runner.engine.vocabulary
        turns = [Message("user", "a"), Message("assistant", "\0"), Message("user", "a")]
        closing = self._vocabulary.encode(self._renderer.render(turns, ()).partition("\0")[2])
        self._end = next((token for token in closing if token in self._vocabulary.ends), self._vocabulary.eos)

    def _prompt(self, messages: Sequence[Message], tools: Sequence[Tool]) -> list[int]:
        messages, listed, _ = shortlist(messages, tools, CONTEXT // 2)
        return self._vocabulary.encode_prompt(self._renderer.render(messages, listed))

    def prefix(self, row: Row) -> tuple[int, ...]:
        """The tokens of the instructions and the tool list."""
        first = next(i for i, message in enumerate(row.messages) if message.role == "assistant")
        messages, listed, _ = shortlist(row.messages[:first], row.tools, CONTEXT // 2)
        prefix = self._vocabulary.encode_prompt(self._renderer.prefix(messages, listed))
        return tuple(prefix[: common_prefix(prefix, self._prompt(row.messages[:first], row.tools)[:-1])])

    def _answer_prompt(self, messages: tuple[Message, ...], tools: Sequence[Tool]) -> list[int] | None:
        """The prompt on which `Steer` starts an answer again, once the model has chosen not to call."""
        profile, evidence = self._renderer.profile, Evidence(messages, tools)
        if profile.steps and tools and answers_best_alone(evidence):
            return self._prompt(messages, ())
        if profile.remind and (shown := reminded(evidence)):
            return self._prompt(shown, tools)
        return None

    def lessons(self, row: Row) -> Iterator[Lesson]:
        for i, message in enumerate(row.messages):
            if message.role == "assistant":
                [turn] = plain_turns([message], (), self._renderer.profile, self._renderer.defuse)
                reply = [*self._vocabulary.encode_after(turn["content"]), self._end]
                # Taught with no tools in sight, a question back would become the reply to any general question.
                direct = message.calls or message.text.rstrip().endswith(("?", "？"))
                again = None if direct else self._answer_prompt(row.messages[:i], row.tools)
                yield Lesson(self._prompt(row.messages[:i], row.tools), reply[:1] if again else reply)
                if again:
                    yield Lesson(again, reply)


@dataclass
class Pack:
    """Lessons as a tree of tokens. The prefix is its trunk: node `i` of the rest has the number `len(prefix) + i`."""

    prefix: tuple[int, ...]
    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)  # -1 for a first token
    targets: list[tuple[int, int]] = field(default_factory=list)  # an index into `tokens`, and the token to follow it
    _children: dict[tuple[int, int], int] = field(default_factory=dict, repr=False)

    def add(self, lesson: Lesson) -> None:
        whole = lesson.prompt + lesson.reply
        shared = common_prefix(list(self.prefix), lesson.prompt[:-1])
        node = shared - 1
        for position in range(shared, len(whole) - 1):
            if (branch := (node, whole[position])) not in self._children:
                self._children[branch] = len(self.prefix) + len(self.tokens)
                self.tokens.append(whole[position])
                self.positions.append(position)
                self.parents.append(node)
            node = self._children[branch]
            if position >= len(lesson.prompt) - 1:
                self.targets.append((node - len(self.prefix), whole[position + 1]))


def pack(encoder: Encoder, rows: Sequence[Row], size: int) -> tuple[list[list[Pack]], int]:
    """For each prefix its packs, of whole rows and about `size` tokens; and how many rows were too long."""
    packs, skipped = dict[tuple[int, ...], list[Pack]](), 0
    for row in rows:
        lessons = list(encoder.lessons(row))
        if any(len(lesson.prompt) + len(lesson.reply) > CONTEXT for lesson in lessons):
            skipped += 1
            continue
        own = packs.setdefault(prefix := encoder.prefix(row), [])
        if not own or len(own[-1].tokens) >= size:
            own.append(Pack(prefix))
        for lesson in lessons:
            own[-1].add(lesson)
    return list(packs.values()), skipped
