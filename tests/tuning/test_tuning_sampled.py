"""Which of a model's own calls are taught as mistakes."""

import pytest

from surehand import Call, Message, Tool, tool
from surehand.models import ScriptedModel
from surehand.tuning.rows import Row
from surehand.tuning.sampled import Sampler, is_wrong_write

HEIGHT = Call("height", {"plant": "P-17"})
WATER = Call("water", {"plant": "P-17", "litres": 2, "remark": "dry soil"})


@tool(effects="read")
def height(plant: str): ...


@tool(effects="write")
def water(plant: str, litres: int, remark: str = ""): ...


@tool(effects="write")
def prune(plant: str): ...


def made(call):
    return Message("assistant", "", (call,)), Message("tool", "62", (call,))


ROW = Row(
    (
        *(Message("user", "Two litres for P-17, if it is under 70 cm."), *made(HEIGHT), *made(WATER)),
        *(Message("assistant", "Watered."), Message("user", "Now prune it.")),
        *(*made(Call("prune", {"plant": "P-17"})), Message("assistant", "Pruned.")),
    ),
    tuple(map(Tool.from_function, (height, water, prune))),
)


@pytest.mark.parametrize(
    ("index", "call", "is_wrong"),
    [
        (3, WATER, False),
        (3, Call("water", {"plant": "P-17", "litres": 2, "remark": "the soil was dry"}), False),
        (3, Call("water", {"plant": "P-17", "litres": 2}), False),
        (3, Call("height", {"plant": "P-99"}), False),
        (3, Call("water", {"plant": "P-17", "litres": 70}), True),
        (3, Call("water", {"plant": "P-70", "litres": 2}), True),
        (3, Call("prune", {"plant": "P-17"}), True),  # only the next turn asks for it
        (5, WATER, True),
    ],
)
def test_a_write_is_wrong_if_the_turn_has_no_call_that_it_could_be(index, call, is_wrong):
    assert is_wrong_write(ROW, index, call) == is_wrong


def test_mistakes_are_sampled_once_for_the_same_weights(tmp_path):
    wrong = Call("prune", {"plant": "P-17"})
    model = ScriptedModel(lambda request: wrong if len(request.messages) == 3 else "Hm.")
    for weights, requests in [("a", 5), ("a", 5), ("b", 10)]:
        row = Sampler(model, weights, tmp_path / "samples.jsonl").with_mistakes(ROW)
        assert {index: label.wrong_calls for index, label in row.labels.items()} == {3: (wrong,)}
        assert len(model.requests) == requests
