"""Adam's steps, taken as if no direction of a layer's input were far larger than the others. This imports torch.

The largest directions are those that all conversations share. Left as they are, they take most of each step, so an
adapter that knows the format learns little but the leaning of the last world, such as to refuse.
"""

from collections.abc import Sequence
from typing import Any

from .network import Linear, Network, mean_loss, torch
from .packs import Pack

_PACKS, _TOKENS = 4, 128  # inputs are sampled from so many packs, and so many tokens of each
_DIRECTIONS = 96
_LEAST_SHARE = 0.01  # that a direction keeps
_RATE_OF_A, _RATE_OF_B = 3.0, 0.5  # times the learning rate


class _Shrinker:
    """Shrinks the `count` largest directions of the samples to the size of the last of them."""

    def __init__(self, samples: Any, count: int) -> None:
        _, sizes, self._directions = torch.svd_lowrank(samples, q=min(count, *samples.shape))
        goal = torch.maximum(sizes[-1], _LEAST_SHARE * sizes[0])
        self._cuts = 1 - goal / sizes.clamp_min(goal)

    def __call__(self, rows: Any) -> Any:
        return rows - (rows @ self._directions * self._cuts) @ self._directions.T


def _sample_inputs(network: Network, packs: Sequence[Pack]) -> dict[Linear, Any]:
    """A token is drawn as often as its gradient is large."""
    samples: dict[Linear, list[Any]] = {
        part: [] for part in network.modules() if isinstance(part, Linear) and part.rank
    }

    def draw(layer: Linear, inputs: Any, gradient: Any) -> None:
        chances = gradient.float().norm(dim=1) + 1e-20
        chances[0] = 0  # the first token is far larger than any other
        drawn = torch.multinomial(chances, min(_TOKENS, len(chances) - 1))
        samples[layer].append(inputs[drawn].float())

    for layer in samples:
        layer.on_backward = draw
    for pack in packs:
        mean_loss(network, pack).backward()
    for layer in samples:
        layer.on_backward = None
    network.zero_grad()
    return {layer: torch.cat(parts) for layer, parts in samples.items()}


class Whitening:
    """Make it from the starting weights, after seeding torch. Each process and each resumed run then gets the same."""

    def __init__(self, network: Network, packs: Sequence[Pack]) -> None:
        self._parts: list[tuple[Any, _Shrinker, float]] = []
        for layer, inputs in _sample_inputs(network, packs[:_PACKS]).items():
            inputs_of_b = inputs @ layer.lora_A.data.T
            self._parts.append((layer.lora_A, _Shrinker(inputs, _DIRECTIONS), _RATE_OF_A))
            self._parts.append((layer.lora_B, _Shrinker(inputs_of_b, layer.rank // 2 + 1), _RATE_OF_B))

    def step(self, optimizer: Any) -> None:
        before = [weight.data.clone() for weight, _, _ in self._parts]
        for weight, shrink, _ in self._parts:
            weight.grad = shrink(weight.grad)
        optimizer.step()
        for (weight, shrink, rate), old in zip(self._parts, before, strict=True):
            weight.data.copy_(old + rate * shrink(weight.data - old))
