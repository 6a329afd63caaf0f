"""The course for a user's own tools."""

import logging
import random
from collections.abc import Sequence
from dataclasses import replace

from ..support.errors import UsageError
from .general import course as general_course
from .general import some_day
from .packs import Pack
from .rows import Row
from .tokens import CONTEXT, Encoder, pack
from .written import shipped_worlds

PACK = 600  # a step takes rows until it has this many tokens, the tool list apart
NATIVE = 10  # one row in this many is in the template's own format, for Ollama
REVIEW = 8  # after this many packs comes one of a written world, or the general adapter's checks would fade
log = logging.getLogger("surehand")


def _dated(rows: Sequence[Row], seed: int) -> list[Row]:
    """An agent's prompt has a date, so a row's must too. All get the same one, so that a pack reads it once."""
    return [replace(row, today=row.today or some_day([row], random.Random(seed))) for row in rows]


def course(encoder: Encoder, rows: Sequence[Row], epochs: int, seed: int, review: bool) -> list[Pack]:
    chance, order = random.Random(seed), list[Pack]()
    for epoch in range(epochs):
        shuffled = chance.sample(rows, len(rows))
        few = len(rows) // NATIVE
        packs, skipped = pack(encoder, _dated(shuffled[few:], seed + epoch), PACK)
        if not packs:
            raise UsageError(f"Every row is longer than {CONTEXT:,} tokens. Shorten them, or list fewer tools.")
        if skipped and not epoch:
            log.warning("%d rows are longer than %s tokens, and are left out.", skipped, f"{CONTEXT:,}")
        packs += pack(encoder, shuffled[:few], PACK, native=True)[0]
        if review and (count := len(packs) // REVIEW):
            worlds = shipped_worlds()
            packs += general_course(encoder, chance.sample(worlds, min(count, len(worlds))), 1, 4, seed + epoch)
        order += chance.sample(packs, len(packs))
    return order
