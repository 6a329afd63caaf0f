"""Measure how readily a model calls, on probes whose right decision is known, and store the thresholds that fit."""

import json
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from ...core.files import atomic, explain_disk_errors
from ...core.messages import Message
from ...core.model import Request
from ...core.tools import Tool
from .model import EmbeddedModel
from .runner import Runner
from .switches import read_switches, switches_file

# Model-written. Each tool has requests that it serves, then near misses that it does not.
_PROBES = [
    (
        ("tide_times", "High and low tide at a harbour today.", "harbour"),
        ["When is high tide in Dover?", "I want to launch at Brest. Is the water in?", "青岛今天几点涨潮？"],
        ["What causes the tides?", "Book a ferry from Dover.", "How deep is the Baltic Sea?"],
    ),
    (
        ("pollen_level", "The pollen count in a town.", "town"),
        ["How much pollen is there in Leeds?", "My hay fever is bad. What is it like in Graz?", "Pollen, Lyon"],
        ["Which tablets help with hay fever?", "How many people live in Graz?", "花粉是怎么传播的？"],
    ),
    (
        ("stamp_price", "The postage for a letter to a country.", "country"),
        ["What does a letter to Peru cost?", "Tell me the postage for Japan.", "寄一封信到法国要多少钱？"],
        ["Who designed the first stamp?", "Write a letter to my aunt.", "What currency does Peru use?"],
    ),
    (
        ("chord_notes", "The notes of a guitar chord.", "chord"),
        ["Which notes are in A minor?", "Spell out the D major chord for me.", "I forgot what goes into F sus4."],
        ["Where can I buy a guitar?", "How long is the Moonlight Sonata?", "推荐一首适合跑步的歌。"],
    ),
]


def _chances(runner: Runner) -> Iterator[tuple[bool, float]]:
    for (name, about, parameter), served, missed in _PROBES:
        schema = {"type": "object", "properties": {parameter: {"type": "string"}}, "required": [parameter]}
        for question in served + missed:
            opening = runner._open(Request((Message("user", question),), (Tool(name, about, schema),)))
            try:
                while True:
                    next(opening)
            except StopIteration as opened:
                yield question in served, opened.value.chance_of_call()


def thresholds(chances: list[tuple[bool, float]]) -> dict[str, float]:
    """`sure` parts the two kinds with the fewest errors, a lost call counting double. It stays 0 unless that helps."""

    def errors(cut: float) -> int:
        return sum(2 if served else 1 for served, chance in chances if served != (chance >= cut))

    ordered = sorted(chance for _, chance in chances)
    cuts = [(low + high) / 2 for low, high in pairwise(ordered) if low >= 0.5]
    sure = min([0.5, *cuts], key=errors)
    weakest = min(chance for served, chance in chances if served)
    return {"sure": round(sure, 3) if sure > 0.5 else 0.0, "eager": round(min(max(weakest / 2, 0.01), 0.1), 3)}


def calibrate(gguf: Path, threads: int | None = None) -> dict[str, float]:
    chances = list(_chances(EmbeddedModel(gguf, threads=threads, context=2048, cache_bytes=0)._load()))
    switches = read_switches(gguf) | thresholds(chances)
    with explain_disk_errors(gguf.parent), atomic(switches_file(gguf)) as scratch:
        scratch.write_text(json.dumps(switches, indent=2) + "\n", "utf-8")
    return switches
