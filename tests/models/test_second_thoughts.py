"""A model with fixed chances: it answers or calls, and then names one of two tools and one of two plants."""

from types import SimpleNamespace

import numpy as np
import pytest

from surehand import Call, Message, Tool
from surehand.models import Request
from surehand.models.embedded.decoder import Decoder, Sampling
from surehand.models.embedded.second_thoughts import SecondThoughts

TOOLS = tuple(Tool(name, "", {"type": "object", "properties": {}}, effects="read") for name in ("height", "age"))
PLANTS = ("P-11", "P-22")
MADE = Message("tool", "", (Call("height", {"plant": "P-11"}, result=40),))
BOTH = Message("user", "P-11 or P-22?")


def step(messages, *, calls, height, first, checked=True, **options):
    """The keywords are the chances of a call, of that tool and of the first plant."""
    logits = [np.log(np.array([chance, 1 - chance], np.float32)) for chance in (calls, height, first)]
    engine = SimpleNamespace(context=64, can_rewind=False, evaluate=lambda tokens, _: [logits[len(tokens)]])
    decoder = Decoder(engine, [], 0, 8, Sampling(), np.random.default_rng(0), drafts=False)
    second_thoughts = SecondThoughts(decoder, Request(tuple(messages), TOOLS, checked=checked, **options))
    while True:
        for _ in logits:
            decoder.push([decoder.pick([0, 1])])
        answers, tool, plant = decoder.tokens
        if answers:
            return "answer"
        call = Call(TOOLS[tool].name, {"plant": PLANTS[plant]})
        if not second_thoughts.takes_back(TOOLS[tool], call, start=0, named=2):
            return f"{call.name} {PLANTS[plant]}"


@pytest.mark.parametrize(
    ("calls", "height", "first", "expected"),
    [
        (0.99, 0.99, 0.7, "height P-22"),
        (0.99, 0.7, 0.99, "age P-11"),
        (0.7, 0.99, 0.99, "answer"),
        (0.99, 0.8, 0.8, "height P-22"),
        (0.99, 0.85, 0.91, "age P-11"),  # only once the tool as a whole is discounted
        (0.99, 0.99, 0.99, "height P-11"),
    ],
)
def test_a_repeat_gives_way_to_the_best_other_idea_unless_the_model_is_sure(calls, height, first, expected):
    assert step([BOTH], calls=calls, height=height, first=first) == "height P-11"
    assert step([BOTH, MADE], calls=calls, height=height, first=first) == expected


def test_a_guessed_identifier_does_not_lead_to_another_guess():
    assert step([Message("user", "How tall?")], calls=0.8, height=0.99, first=0.6) == "answer"


@pytest.mark.parametrize("options", [{"checked": False}, {"must_call": True}])
def test_a_call_stands_that_is_demanded_or_unchecked(options):
    assert step([BOTH, MADE], calls=0.7, height=0.7, first=0.7, **options) == "height P-11"
