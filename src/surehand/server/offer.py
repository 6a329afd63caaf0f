"""What an operator lets clients choose from."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..agent import Agent
from ..core.model import Model
from ..strategies.registry import NAMES
from .choices import Choices

_STRATEGIES = tuple(name for name in NAMES if name != "code")  # a model's code runs only if the operator says so


class Offer:
    """What clients may choose from. `agent` gives the defaults, and `models`, `tools` and `strategies` add to them."""

    def __init__(
        self,
        agent: Agent,
        *,
        models: Mapping[str, Model] | None = None,
        tools: Iterable[Any] = (),
        strategies: Iterable[str] = _STRATEGIES,
    ) -> None:
        self.choices = Choices(agent.config, models or {}, tools, strategies)


def choices_of(agent: Agent | Offer) -> Choices:
    offer = agent if isinstance(agent, Offer) else Offer(agent)
    return offer.choices
