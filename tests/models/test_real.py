"""The real 350M: downloaded, converted, and run."""

import itertools
import os
import re

import numpy as np
import pytest
from conftest import DOWNLOADS, TASKS
from pydantic import BaseModel

from surehand import Agent, Audio, Image
from surehand.events import Notice, Text
from surehand.formats.grammar import json_rules, literal
from surehand.models import EmbeddedModel
from surehand.models.embedded.decoder import Decoder
from surehand.models.embedded.writer import Writer
from surehand.models.weights.library import fetch

pytestmark = pytest.mark.real
PHONE, SHOP = TASKS / "phone" / "tools.py", TASKS / "shop" / "tools.py"
NEAR_TIE = 0.5  # logits; batches of different sizes round differently


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:  # CI goes through the download and the conversion every time
        patch.setenv("SUREHAND_HOME", str(tmp_path_factory.mktemp("models") if os.environ.get("CI") else DOWNLOADS))
        return fetch("ibm-granite/granite-4.0-350m")


@pytest.fixture(scope="module")
def model(weights):
    return EmbeddedModel(weights)


@pytest.mark.parametrize("place", ["in the city where", "where"], ids=["city named", "city implied"])
def test_chain(model, place):
    events = list(Agent(model, tools=[PHONE]).stream(f"What is the weather {place} 13910004321 is registered?"))
    run = events[-1].run
    assert [str(call) for call in run.calls] == [
        'get_mobile_address(mobile="13910004321")',
        'get_weather(city="Beijing")',
    ]
    assert re.search(r"\b9\b", run.answer)
    since_any_notice = list(itertools.takewhile(lambda event: not isinstance(event, Notice), reversed(events)))[::-1]
    assert "".join(event.text for event in since_any_notice if isinstance(event, Text)) == run.answer
    steps = [event.usage for event in run.events if getattr(event, "usage", None) and event.usage.prompt]
    assert all(later.cached >= earlier.prompt for earlier, later in itertools.pairwise(steps))
    if place == "in the city where" and "clear skies" in run.answer:  # last, so that all above is still checked
        pytest.xfail('With this wording, the adapter says "clear skies" for the result\'s "sunny".')
    assert "sunny" in run.answer


@pytest.mark.parametrize("question", ["Hi there!", "Please refund my order, it came late."])
def test_no_call_without_grounds(model, question):
    run = Agent(model, tools=[SHOP]).run(question)
    assert (run.status, run.calls) == ("answered", [])


def test_a_picture_is_not_given_to_a_tool_for_sound(model):
    def speech_to_text(audio: Audio):
        """Listen to an audio recording and write down what it says."""

    def object_detection(image: Image):
        """Detect the objects in a picture."""
        return ["cup"]

    photo = Image(np.zeros((16, 16, 3), np.uint8))
    run = Agent(model, tools=[speech_to_text, object_detection]).run("What do you hear in this?", files=[photo])
    assert "speech_to_text" not in [call.name for call in run.calls]


def test_typed_answer_after_a_call(model):
    class Stock(BaseModel):
        units: int

    assert Agent(model, tools=[SHOP]).run("How many KB-11 are in stock?", output=Stock).output == Stock(units=42)
    assert Agent(model, tools=[SHOP]).run("How many KB-11 are in stock?", output=int).output == 42


def test_a_question_without_tools_gets_the_plain_model(model, weights):
    question = "Name the largest planet, in one word."
    plain = Agent(EmbeddedModel(weights, adapter=None), max_tokens=20).run(question)
    assert Agent(model, max_tokens=20).run(question).answer == plain.answer
    assert "Jupiter" in plain.answer


def test_fast_path_chooses_the_tokens_of_plain_constrained_decoding(weights, monkeypatch):
    """Replays a drafted, batched, restored run one token at a time on an engine with no cache."""
    question, decoders, init = "Refund order A-5531, it arrived damaged.", [], Decoder.__init__
    monkeypatch.setattr(Writer, "note", lambda self: "")  # so that a reply is a call or an answer, and nothing more
    Agent(EmbeddedModel(weights), tools=[SHOP], max_tokens=1).run("Hi")  # saves the prefix
    monkeypatch.setattr(Decoder, "__init__", lambda self, *args: (decoders.append(self), init(self, *args))[1])
    agent = Agent(EmbeddedModel(weights), tools=[SHOP])
    run = agent.run(question)
    if run.pending:
        run = agent.resume(run, approve=True)
    call, *_, answer = decoders
    assert run.events[1].usage.cached > 100
    assert call.engine.backend.passes < run.usage.generated * 0.7

    plain = EmbeddedModel(weights, drafts=False, cache_bytes=0).runner()
    plain.engine.adapt(True)
    vocabulary, profile = plain.engine.vocabulary, plain.renderer.profile
    options = [
        f"{literal(profile.head(t.name) + ' ', vocabulary.specials)} {next(iter(json_rules(t.parameters)))}"
        for t in agent.tools
    ]
    matcher = vocabulary.matcher(f"start: ({' | '.join(options)}) {literal(profile.tail, vocabulary.specials)}")
    for decoder in (call, answer):
        for i, token in enumerate(decoder.tokens):
            tokens = decoder.prompt + decoder.tokens[:i]
            [logits] = plain.engine.evaluate(tokens, [len(tokens)])
            allowed = vocabulary.prose
            if decoder is call:
                allowed = [t for t, bias in enumerate(matcher.compute_logit_bias()[: vocabulary.size]) if bias]
                assert matcher.consume_token(token)
            assert logits[token] > logits[allowed].max() - NEAR_TIE
