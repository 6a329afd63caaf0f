"""Transformers in the process, and the profiles of families that no real weights test."""

import numpy as np
import pytest
from conftest import TASKS
from tiny import SPECIALS, write_checkpoint

from surehand import Agent, Call, Message, Tool
from surehand.formats.reader import read_reply
from surehand.formats.template import CHATML, Renderer
from surehand.models import EmbeddedModel, Request, TransformersModel
from surehand.models.weights.convert import convert

INTERNLM = ["<|action_start|>", "<|action_end|>", "<|plugin|>", "<|interpreter|>"]


def python(code: str):
    """Run Python."""


def flip(on: bool): ...


TOOLS = (Tool.from_function(python), Tool.from_function(flip))


def test_internlm2_has_plugins_and_an_interpreter():
    renderer, calls = (
        Renderer(CHATML, SPECIALS + INTERNLM),
        [Call("flip", {"on": True}), Call("python", {"code": "1+1"})],
    )
    steps = [m for call in calls for m in (Message("assistant", calls=(call,)), Message("tool", "2", (call,)))]
    prompt = renderer.render([Message("user", "Go"), *steps], TOOLS)
    roles = [turn.partition("\n")[0] for turn in prompt.split("<|im_start|>")[1:]]
    assert roles == [
        *("system name=<|interpreter|>", "system name=<|plugin|>", "user", "assistant"),
        *("environment name=<|plugin|>", "assistant", "environment name=<|interpreter|>", "assistant"),
    ]
    assert '<|action_start|><|plugin|>\n{"name": "flip", "parameters": {"on": true}}<|action_end|>' in prompt
    for call in calls:
        assert read_reply(renderer.profile.write(call), TOOLS).calls == (call,)
    assert read_reply("<|action_start|><|interpreter|>\n```python\nimport o", TOOLS).problem


@pytest.mark.parametrize(
    ("template", "tokens", "name"),
    [("smollm2", INTERNLM, "internlm2"), ("mistral_medium_3_5", ["[TOOL_CALLS]", "[ARGS]"], "derived")],
)
def test_a_familys_syntax_is_decoded_under_its_grammar(tmp_path, template, tokens, name):
    convert(write_checkpoint(tmp_path / "m", chat_template=template, controls=tokens), tmp_path / "m.gguf")
    runner = EmbeddedModel(tmp_path / "m.gguf", threads=1).runner()
    *_, reply = runner.generate(Request((Message("user", "Flip it"),), TOOLS, frozenset(["flip"]), must_call=True))
    assert runner.renderer.profile.name == name and reply.calls[0].arguments["on"] in (True, False)
    assert runner.renderer.profile.head("flip") in runner.engine.vocabulary.join(runner.engine.cached).decode()


@pytest.mark.real
def test_the_real_350m_carries_a_result_into_the_next_call():
    """In two turns, since this back end has no adapter, and the plain model does not chain by itself."""
    model = TransformersModel("ibm-granite/granite-4.0-350m")
    agent = Agent(model, tools=[TASKS / "phone" / "tools.py"])
    first = agent.run("Where is the mobile number 13910004321 registered?")
    run = agent.run("What is the weather there?", after=first)
    calls = list(map(str, first.calls + run.calls))
    assert calls == ['get_mobile_address(mobile="13910004321")', 'get_weather(city="Beijing")']
    assert run.usage.cached > 500
    engine, tokens = model.runner().engine, list(range(1000, 1012))
    [direct] = engine.evaluate(tokens[:6], [6])
    engine.evaluate(tokens, [12])
    assert np.allclose(engine.evaluate(tokens[:6], [6])[0], direct, atol=0.01)
