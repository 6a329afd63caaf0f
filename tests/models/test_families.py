"""Each family on its real template. The weights are random, and nudged to want what the template itself would write."""

import functools
import re
from typing import Literal

import pytest
from pydantic import BaseModel
from tiny import SPECIALS, template, templates, write_checkpoint, write_hybrid

from surehand import Agent, Call, Context, Message, ModelError, Tool
from surehand.events import Text, Thought
from surehand.formats.chat import native_turns
from surehand.formats.jinja import ChatTemplate
from surehand.formats.template import Renderer
from surehand.models import EmbeddedModel, Request
from surehand.models.embedded.decoder import Decoder
from surehand.models.embedded.engine import common_prefix
from surehand.models.weights.convert import convert

FAMILIES = {  # a template, and the control tokens of its family
    "qwen3_5_think": (),
    "nemotron_3_nano": (),  # the syntax of Granite 4.2
    "gemma4_v5": ("<|turn>", "<turn|>", "<|tool_call>", "<tool_call|>", '<|"|>', "<|channel>", "<channel|>"),
    "gemma4_v10": ("<|turn>", "<turn|>", "<|tool_call>", "<tool_call|>", '<|"|>', "<|channel>", "<channel|>"),
    "lfm2_2_5_v3": ("<|tool_call_start|>", "<|tool_call_end|>"),
    "lfm2_2_5_v4": ("<|tool_call_start|>", "<|tool_call_end|>"),
    "mistral_medium_3_5": ("[INST]", "[/INST]", "[TOOL_CALLS]", "[ARGS]"),  # the syntax of Ministral 3
    "gptoss": ("<|start|>", "<|end|>", "<|message|>", "<|channel|>", "<|constrain|>", "<|call|>", "<|return|>"),
    "glm4_7": ("<arg_key>", "</arg_key>", "<arg_value>", "</arg_value>"),
}


class Seat(BaseModel):
    row: int
    side: str = "left"


def find():
    """List the trains."""


def find_train(
    city: str,
    count: int | None = None,
    code: str = "",
    is_fast: bool = False,
    kind: Literal["day", "night"] = "day",
    seats: list[Seat] = (),
):
    """查询列车时刻"""


TOOLS = (Tool.from_function(find), Tool.from_function(find_train))
FULL = {"city": '苏州, "it\'s"\n\\n', "code": "007", "count": -3, "is_fast": True, "kind": "night"}
FIRST = (Call("find_train", FULL | {"seats": [{"row": 4, "side": "a}"}]}, "1"), Call("find", {}, "2"))
SECOND = (Call("find_train", {"city": "Oslo", "count": None}, "3"),)
SPECS = [tool.spec for tool in TOOLS]


def results(calls):
    return [Message("tool", f"Result {call.id}.", (call,)) for call in calls]


def conversation(is_parallel):
    first = FIRST if is_parallel else FIRST[:1]
    return [
        Message("system", "Be brief."),
        Message("user", "When?"),
        *(Message("assistant", "", first), *results(first)),
        *(Message("assistant", "", SECOND), *results(SECOND)),
        Message("assistant", "At eight."),
        Message("user", "And later?"),
        Message("assistant", "At nine."),
    ]


def as_written(name, messages):
    """The last message as the model writes it."""
    turns = native_turns([*messages, *results(messages[-1].calls)], str)
    whole = ChatTemplate(template(name), "", "<|im_end|>").render(turns, SPECS, opens_reply=False)
    start = ChatTemplate(template(name), "", "<|im_end|>").render(turns[: -1 - len(messages[-1].calls)], SPECS, False)
    text = whole[len(start) - 20 :]
    if name == "gptoss" and messages[-1].calls:
        [(tool, arguments)] = re.findall(r"to=functions\.(\w+)<.*?<\|message\|>(.*?)<\|call", text)
        return f"<|channel|>commentary to=functions.{tool} <|constrain|>json<|message|>{arguments}"
    if not messages[-1].calls:
        return "<|channel|>final<|message|>" * (name == "gptoss") + messages[-1].text
    return re.search(r"(\n(?<=</think>\n)(?!\n))?(<\|?tool_call|\[TOOL_CALLS)(?s:.*)", text)[0]


@pytest.fixture(scope="module")
def weights(tmp_path_factory):
    @functools.cache
    def make(name):
        folder = tmp_path_factory.mktemp("tiny")
        convert(write_checkpoint(folder / "m", chat_template=name, controls=FAMILIES.get(name, ())), folder / "m.gguf")
        return folder / "m.gguf"

    return make


@pytest.fixture
def wishes(monkeypatch):
    """Append a text, and the model wants to write it, and then to end."""
    texts, logits = [], Decoder.logits

    def nudged(decoder, drafter=None):
        vocabulary = decoder.engine.vocabulary
        written, wanted = vocabulary.join(decoder.tokens), texts[-1].encode()
        row = logits(decoder, drafter).copy()
        rest = wanted.removeprefix(written) if wanted.startswith(written) else b""
        for token, piece in enumerate(vocabulary.pieces):
            row[token] += 100 * (1 + len(piece)) * (bool(piece) and rest.startswith(piece))
        row[vocabulary.eos] += 100
        return row

    monkeypatch.setattr(Decoder, "logits", nudged)
    return texts


def converse(runner, name, wishes):
    """Has the model write each reply. Gives how many tokens of each prompt it read that it had read before."""
    messages = conversation(runner.renderer.profile.parallel)
    vocabulary, backend, reread = runner.engine.vocabulary, runner.engine.backend, []
    for index, message in enumerate(messages):
        if message.role != "assistant":
            continue
        request = Request(tuple(messages[:index]), TOOLS)
        prompt = runner.prompt_for(request)
        own = ChatTemplate(template(name), vocabulary.text(vocabulary.bos), "<|im_end|>")
        rendered = own.render(native_turns(request.messages, str), SPECS)
        assert prompt == rendered + "</think>" * rendered.endswith("<think>")

        wishes.append(as_written(name, messages[: index + 1]))
        tokens = vocabulary.encode_prompt(prompt)
        new = len(tokens) - common_prefix(tokens, runner.engine.cached)
        before = backend.tokens_read
        *_, reply = runner.generate(request)
        assert reply.text == message.text
        assert [(call.name, call.arguments) for call in reply.calls] == [(c.name, c.arguments) for c in message.calls]
        reread.append(backend.tokens_read - before - new - (len(runner.engine.cached) - len(tokens)))
    return reread


@pytest.mark.parametrize("name", FAMILIES)
def test_steps_and_turns_are_rendered_as_the_template_does_and_read_back(name, weights, wishes):
    runner = EmbeddedModel(weights(name), threads=1, drafts=False, cache_bytes=0).runner()
    assert runner.renderer.profile.is_derived
    assert runner.renderer.profile.parallel is (name != "gptoss")
    assert max(converse(runner, name, wishes)) <= 0


@pytest.mark.parametrize("name", ["qwen3_5_think", "lfm2_2_5_v3", "lfm2_2_5_v4"])
def test_a_recurrent_cache_goes_back_to_a_checkpoint(name, weights, wishes, tmp_path):
    hybrid = write_hybrid(weights(name), tmp_path / "hybrid.gguf")
    runner = EmbeddedModel(hybrid, threads=1, cache_bytes=0).runner()
    assert not runner.engine.can_rewind
    assert max(converse(runner, name, wishes)) <= 1

    tokens = [*runner.engine.cached, 5]
    [fresh] = EmbeddedModel(hybrid, threads=1).runner().engine.evaluate(tokens, [len(tokens)])
    [resumed] = runner.engine.evaluate(tokens, [len(tokens)])
    assert resumed == pytest.approx(fresh, abs=0.02)


@pytest.mark.parametrize("name", FAMILIES)
def test_noise_still_gives_valid_calls(name, weights):
    def book(seat: Literal[1, "a'b", None], is_fast: bool, rows: tuple[bool, bool] | None = None): ...

    tool = Tool.from_function(book)
    runner = EmbeddedModel(weights(name), threads=1, temperature=3, top_k=0, seed=0, cache_bytes=0).runner()
    for _ in range(3):
        *_, reply = runner.generate(Request((Message("user", "Go."),), (tool,), must_call=True))
        assert reply.calls
        for call in reply.calls:
            tool.bind(call.arguments, Context())


def test_every_template_that_can_be_run_shows_the_tools_the_calls_and_the_results():
    refused = []
    for name, source in templates().items():
        if name.endswith("_training"):  # variants that no model ships with
            continue
        try:
            renderer = Renderer(source, SPECIALS, "<s>", "</s>")
            prompt = renderer.render(conversation(renderer.profile.parallel)[:-1], TOOLS)
        except ModelError as error:
            assert re.search("refused the conversation [(]|shows no plain text", str(error))
            refused.append(name)
            continue
        shown = ["查询列车时刻", "Oslo", "Result 1.", "Result 3.", "At eight.", "And later?", "Be brief."]
        assert all(text in prompt for text in shown), name
    assert sorted(refused) == ["idefics2", "idefics3", "llava_next", "smolvlm"]  # none of them has tools


def test_a_template_that_shows_no_tools_gets_them_from_us():
    source = template("qwen3_instruct_2507").replace("tools", "xml_tools")
    assert "查询列车时刻" in Renderer(source, SPECIALS).render([Message("user", "When?")], TOOLS)


def test_a_question_may_follow_results_where_roles_must_alternate():
    messages = [*conversation(True)[:5], Message("user", "Stop.")]
    assert Renderer(template("mistral_medium_3_5"), SPECIALS).render(messages, TOOLS).endswith("Stop.[/INST]")


@pytest.mark.parametrize(
    ("name", "closing"),
    [
        ("qwen3", "</think>\n\n"),
        ("qwen3_5_think", "</think>\n\n"),
        ("gemma4_v10", "<channel|>"),
        ("gptoss", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ],
)
@pytest.mark.parametrize(("budget", "thought"), [(50, "Hm, so."), (3, "Hm,")])
def test_a_thought_streams_by_itself_and_keeps_to_its_budget(name, closing, budget, thought, weights, wishes):
    wishes.append(f"{thought}{closing}Hello.")
    events = list(Agent(EmbeddedModel(weights(name), threads=1, thinking=budget, cache_bytes=0)).stream("Hi"))
    assert "".join(event.text for event in events if isinstance(event, Thought)) == thought
    assert "".join(event.text for event in events if isinstance(event, Text)) == events[-1].answer == "Hello."
    assert not any(isinstance(event, Thought) for event in events[-1].run.events)


def test_a_model_that_cannot_think_says_so(weights):
    assert "no place for thoughts" in Agent(EmbeddedModel(weights("qwen2_5"), thinking=10)).run("Hi").reason
