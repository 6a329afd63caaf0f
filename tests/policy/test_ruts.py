"""What a call that was already made is worth."""

import pytest

from surehand import Call, Message, Tool
from surehand.policy.guard import REPEATED
from surehand.policy.ruts import REPEAT, worth_again

SCHEMA = {"type": "object", "properties": {}}
TOOLS = [
    Tool("look", "", SCHEMA, effects="read"),
    Tool("count", "", SCHEMA, effects="read"),
    Tool("water", "", SCHEMA, effects="write"),
    Tool("plain", "", SCHEMA),
]
LOOK, FAILED = Call("look", {}, result="dry"), Call("look", {}, error="busy")


def worth(*done, then=()):
    results = [Message("tool", "", (call,)) for call in done]
    return worth_again([Message("user", "?"), *results, *then], TOOLS, Call("look", {}))


@pytest.mark.parametrize(
    ("done", "tries"),
    [
        ([], 0),
        ([Call("look", {"bed": 2}, result="wet")], 0),
        ([LOOK], 1),
        ([LOOK, LOOK], 2),
        ([LOOK, Call("look", {}, error=REPEATED)], 1),
        ([LOOK, Call("count", {}, result=3)], 1),
        ([LOOK, Call("water", {}, error="no can")], 1),
        ([LOOK, Call("plain", {}, result=[])], 1),
        ([Call("plain", {}, result=3), LOOK, Call("plain", {}, result=3)], 1),
        ([FAILED, FAILED], 2),
        ([FAILED, Call("count", {}, result=3)], 1),
    ],
)
def test_each_try_in_vain_costs(done, tries):
    assert worth(*done) == REPEAT**tries


@pytest.mark.parametrize(
    "done",
    [
        [FAILED],
        [Call("look", {}, result={"error": "busy"})],
        [LOOK, Call("water", {})],
        [Call("water", {}), LOOK, Call("water", {})],
        [LOOK, Call("plain", {}, result=3)],
    ],
)
def test_one_retry_and_a_look_after_a_change_cost_nothing(done):
    assert worth(*done) == 1


def test_a_new_question_starts_afresh():
    assert worth(LOOK, then=[Message("user", "And now?")]) == 1
