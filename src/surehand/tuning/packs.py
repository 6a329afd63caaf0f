"""Lessons packed as a tree of tokens, so that nothing they share is read twice."""

from collections.abc import Iterable, Iterator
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

    def extend(self, other: "Pack") -> None:
        """Put another pack beside this one. Neither sees the other's tokens."""
        offset = len(self.tokens)
        self.tokens += other.tokens
        self.positions += other.positions
        self.parents += [parent + offset if parent >= 0 else parent for parent in other.parents]
        self.targets += [Target(node + offset, token, weight) for node, token, weight in other.targets]

    def spans(self) -> tuple[list[int], list[int]]:
        """Each node's number in a depth-first walk, and the first number after its descendants."""
        sizes = [1] * len(self.parents)
        for node, parent in reversed(list(enumerate(self.parents))):
            if parent >= 0:
                sizes[parent] += sizes[node]
        starts, next_free = [], {-1: 0}
        for node, parent in enumerate(self.parents):
            starts.append(next_free[parent])
            next_free[parent] += sizes[node]
            next_free[node] = starts[node] + 1
        return starts, [start + size for start, size in zip(starts, sizes, strict=True)]


def batched(packs: Iterable[Pack], size: int) -> Iterator[Pack]:
    """Neighbours are joined while they stay within `size` tokens."""
    batch = Pack()
    for pack in packs:
        if batch.tokens and len(batch.tokens) + len(pack.tokens) > size:
            yield batch
            batch = Pack()
        batch.extend(pack)
    if batch.tokens:
        yield batch
