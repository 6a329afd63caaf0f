"""Lessons packed as a tree of tokens, so that nothing they share is read twice."""

from dataclasses import dataclass, field
from typing import NamedTuple


@dataclass(frozen=True)
class Lesson:
    """Tokens to read, and tokens to learn to write after them, each with its weight in the loss."""

    prompt: list[int]
    reply: list[int]
    weights: list[float]


class Target(NamedTuple):
    node: int
    token: int  # the one that should follow the node
    weight: float


@dataclass
class Pack:
    tokens: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    parents: list[int] = field(default_factory=list)  # -1 for a first token
    targets: list[Target] = field(default_factory=list)
    _children: dict[tuple[int, int], int] = field(default_factory=dict, repr=False)

    def add(self, lesson: Lesson) -> None:
        whole = lesson.prompt + lesson.reply
        node = -1
        for position, token in enumerate(whole[:-1]):
            if (node, token) not in self._children:
                self._children[node, token] = len(self.tokens)
                self.tokens.append(token)
                self.positions.append(position)
                self.parents.append(node)
            node = self._children[node, token]
            if (written := position + 1 - len(lesson.prompt)) >= 0:
                self.targets.append(Target(node, lesson.reply[written], lesson.weights[written]))
