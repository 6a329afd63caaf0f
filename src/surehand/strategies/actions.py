"""What a strategy may ask the loop to do."""

from collections.abc import Callable
from dataclasses import dataclass

from ..core.messages import Call
from ..core.model import Request


@dataclass(frozen=True)
class Generate:
    request: Request


@dataclass(frozen=True)
class Execute:
    calls: tuple[Call, ...]


@dataclass(frozen=True)
class Finish:
    answer: str


Action = Generate | Execute | Finish
Strategy = Callable[[Request], Action]
