"""How an embedded model decodes, whichever backend runs it."""

from typing import NamedTuple


class Options(NamedTuple):
    temperature: float
    top_p: float
    top_k: int
    seed: int | None
    drafts: bool
    cache_bytes: int
    thinking: int = 0  # tokens
