"""How the model's chances become a call's doubt."""

from types import SimpleNamespace

import pytest

from surehand import Call
from surehand.models.embedded.steer import Steer


def doubt_of(effects, certainty, *, asked=None, verdicts=None):
    water = SimpleNamespace(name="water", effects=effects, pauses_on_doubt=True)
    request = SimpleNamespace(output=None, grammar=None, callable=[water], tools=[water], must_call=True, checked=True)
    writer = SimpleNamespace(
        request=request,
        choices=[water],
        profile=SimpleNamespace(compact=False, parallel=False),
        decoder=SimpleNamespace(tokens=[]),
        sureness=1.0,
        name=lambda _: water,
        arguments=lambda _: Call("water", {"plant": "P-1"}),
        certainty=lambda _: certainty,
    )
    checks = verdicts and SimpleNamespace(call=SimpleNamespace(ask=lambda _: verdicts))
    with pytest.raises(StopIteration) as end:
        next(Steer(writer, checks, lambda _: asked).reply())
    return end.value.value.calls[0].doubt


@pytest.mark.parametrize(("effects", "doubt"), [("write", 0.64), (None, 0.1), ("read", None)])
def test_without_trained_checks_an_unsure_value_counts_against_a_declared_write(effects, doubt):
    assert (doubt_of(effects, 0.4, asked=0.1) or None) == doubt


@pytest.mark.parametrize(("effects", "doubt"), [("write", 0.7), (None, 0.14), ("read", None)])
def test_with_trained_checks_a_likely_look_up_is_hardly_doubted(effects, doubt):
    assert (doubt_of(effects, 0.4, verdicts={"read": 0.8, "yes": 0.15, "no": 0.05}) or None) == doubt
