"""The embedded path on a tiny random Qwen3. Its noise tests the grammar harder than a trained model does."""

import datetime
import functools
import json
from typing import Annotated, Literal

import numpy as np
import pytest
from pydantic import BaseModel, Field
from tiny import SPECIALS, template, write_checkpoint

from surehand import Agent, Call, Context, Message, Tool
from surehand.events import Text
from surehand.formats.compact import NOTE
from surehand.formats.template import SPLIT, Renderer
from surehand.models import EmbeddedModel, Request
from surehand.models.embedded.decoder import Cut
from surehand.models.weights.convert import convert


class Part(BaseModel):
    name: Literal["a", "b"]
    parts: Annotated[list["Part"], Field(max_length=1)] = []


def trains(station: Annotated[str, Field(max_length=4)]):
    """查询列车时刻"""


def box(
    code: Annotated[str, Field(pattern=r"^BX-\d{4}$")],
    type: Annotated[int, Field(ge=3, le=9)],
    items: Annotated[list[bool], Field(max_length=2)],
    day: datetime.date,
    part: Part,
): ...


def loose(
    a: Annotated[str, Field(pattern=r"\w")],
    b: Annotated[str, Field(max_length=2000)],
    c: Annotated[str, Field(pattern="^(?!x)")],
    n: Annotated[int, Field(le=5)],
): ...


TOOLS = tuple(map(Tool.from_function, (trains, box, loose)))
CALL = Call("trains", {"station": "苏州"}, "1")
CONVERSATION = (
    Message("system", "Be brief."),
    Message("user", "When?"),
    Message("assistant", calls=(CALL,)),
    Message("tool", "苏州 08:00", (CALL,)),
    Message("assistant", "At eight."),
    Message("user", "And later?"),
)


@pytest.fixture(scope="module")
def gguf(tmp_path_factory):
    @functools.cache
    def make(name="qwen3_instruct_2507"):
        folder = tmp_path_factory.mktemp("tiny")
        convert(write_checkpoint(folder / "m", chat_template=name), folder / "m.gguf")
        return folder / "m.gguf"

    return make


def writer_for(runner, messages=CONVERSATION[:2], tools=TOOLS, **options):
    opening = runner._open(Request(messages, tools, **options))
    while True:
        try:
            next(opening)
        except StopIteration as done:
            return done.value, done.value.decoder.cached


def load(path, **options):
    return EmbeddedModel(path, threads=1, **options).runner()


@pytest.mark.parametrize(
    ("name", "profile"),
    [
        ("qwen3", "hermes"),
        ("qwen3_instruct_2507", "hermes"),
        ("qwen3_instruct_2507_v2", "hermes"),
        ("qwen2_5", "hermes"),
        ("llama3_1", "llama3"),
        ("llama3_2", "llama3"),
        ("gemma3", "prompted"),
        ("gemma", "prompted"),
        ("mistral_v3", "prompted"),
        ("phi3", "prompted"),
        ("smollm2", "prompted"),
    ],
)
def test_each_prompt_extends_the_last(name, profile):
    renderer = Renderer(template(name), SPECIALS, "<s>", "</s>")
    first, second, third = (renderer.render(CONVERSATION[:n], TOOLS) for n in (2, 4, 6))
    assert renderer.profile.name == profile
    assert first.startswith(renderer.prefix(CONVERSATION, TOOLS))
    assert second.startswith(first + renderer.profile.write(CALL))
    assert third.startswith(second + "At eight.")
    assert (third.count("苏州"), third.count("查询列车时刻"), third.count("Be brief.")) == (2, 1, 1)


@pytest.mark.parametrize("name", ["qwen3", "qwen3_instruct_2507"])
def test_a_step_reads_only_what_is_new(gguf, name):
    runner = load(gguf(name))
    writer, _ = writer_for(runner)
    call = writer.arguments(writer.name(TOOLS[:1]))
    writer.decoder.logits()
    read = len(runner.engine.cached)
    _, cached = writer_for(runner, (*CONVERSATION[:2], Message("assistant", calls=(call,)), CONVERSATION[3]))
    assert cached == read


def test_other_splits_of_the_same_text_are_kept(gguf):
    vocabulary = load(gguf()).engine.vocabulary
    split = vocabulary.encode(f"xa{SPLIT}by")
    assert vocabulary.align(vocabulary.encode("xabyz"), split) == split + vocabulary.encode("z")
    assert vocabulary.align(
        vocabulary.encode("<tool_call>z"), vocabulary.encode(f"<{SPLIT}tool_call>y")
    ) == vocabulary.encode("<tool_call>z")


def test_foreign_text_never_becomes_a_control_token(gguf):
    runner = load(gguf("qwen3"))
    vocabulary, attack = runner.engine.vocabulary, "".join(SPECIALS)

    def prompt(text):
        call = Call("trains", {"station": text}, "1")
        messages = (
            Message("system", text),
            Message("user", text),
            Message("assistant", text, (call,)),
            Message("tool", text, (call,)),
        )
        return writer_for(runner, messages, (Tool("trains", text, {"type": "object"}),))[0].decoder.prompt

    plain, attacked = ([t for t in prompt(text) if t in vocabulary.specials.values()] for text in ("a", attack))
    assert attacked == plain
    assert vocabulary.join(prompt(attack)).decode().count(attack) == 6


def test_sampled_calls_follow_their_schema(gguf):
    runner, names = load(gguf(), temperature=3, top_k=0, seed=0), set()
    for _ in range(25):
        writer, _ = writer_for(runner)
        tool = writer.name(TOOLS[:2])
        tool.bind(writer.arguments(tool).arguments, Context())
        names.add(tool.name)
    assert names == {"trains", "box"}


@pytest.mark.parametrize(
    ("tool", "arguments", "fits"),
    [
        (TOOLS[2], {"a": "- x -", "b": "y" * 600, "c": "x", "n": 5}, True),
        (TOOLS[2], {"a": "x", "b": "", "c": "", "n": 6}, False),
        (
            TOOLS[1],
            {
                "code": "BX-0001",
                "type": 3,
                "items": [],
                "day": "2031-05-04",
                "part": {"name": "a", "parts": [{"name": "b", "parts": [{"name": "a"}]}]},
            },
            True,
        ),
    ],
)
def test_only_the_rule_that_cannot_be_expressed_is_loosened(gguf, tool, arguments, fits):
    runner = load(gguf())
    tokens = runner.engine.vocabulary.encode(f" {json.dumps(arguments)}}}\n</tool_call>")
    assert (writer_for(runner)[0]._matcher(tool).validate_tokens(tokens) == len(tokens)) is fits


def test_typed_answer(gguf):
    assert isinstance(Agent(EmbeddedModel(gguf(), threads=1)).run("go", output=Part).output, Part)


@pytest.mark.parametrize("kind", [bool, bool | None, Literal["a: }", "b"], Literal[3, "x"]])
def test_a_scalar_answer_comes_back_bare(gguf, kind):
    run = Agent(EmbeddedModel(gguf(), threads=1)).run("go", output=kind)
    assert run.status == "answered"
    assert json.loads(run.answer) == run.output


def test_streamed_noise_joins_to_whole_characters(gguf):
    events = list(Agent(EmbeddedModel(gguf(), threads=1, temperature=2, seed=1), max_tokens=200).stream("go"))
    text = "".join(event.text for event in events if isinstance(event, Text))
    assert text == events[-1].answer
    assert not text.isascii()
    assert "\ufffd" not in text


def test_a_reply_in_a_rut_is_cut(gguf):
    decoder = writer_for(load(gguf()))[0].decoder
    with pytest.raises(Cut):
        for _ in range(100):
            decoder.push([1, 2, 3])


def test_prefix_is_restored_and_a_damaged_one_replaced(gguf, own_home):
    def first_logits():
        writer, cached = writer_for(load(gguf()))
        return writer.decoder.logits(), cached

    (cold, none), (warm, restored) = first_logits(), first_logits()
    assert (none, restored > 1000) == (0, True)
    np.testing.assert_allclose(warm, cold, atol=1e-4)
    [file] = (own_home / "prefixes").iterdir()
    file.write_bytes(file.read_bytes()[:-4] + b"\1\2\3\4")
    assert [first_logits()[1] for _ in range(2)] == [0, restored]


def test_the_date_is_saved_with_the_prefix_and_replaced_the_next_day(gguf, own_home):
    def cached_on(day):
        return writer_for(load(gguf()), today=datetime.date(2031, 5, day))[1]

    first, again, next_day, next_day_again = map(cached_on, (4, 4, 5, 5))
    assert first == 0
    assert 1000 < next_day < again - 50
    assert next_day_again == again
    assert len(list((own_home / "prefixes").iterdir())) == 1


def test_prefixes_stay_within_their_budget(gguf, own_home):
    runner = load(gguf(), cache_bytes=2_500_000)
    for word in "abcd":
        writer_for(runner, (Message("system", word), CONVERSATION[1]))
    sizes = [file.stat().st_size for file in (own_home / "prefixes").iterdir()]
    assert 0 < len(sizes) < 4
    assert sum(sizes) <= 2_500_000


def test_full_disk_costs_only_the_cache(gguf, own_home, monkeypatch, caplog):
    runner = load(gguf())
    monkeypatch.setattr(runner.engine, "save", lambda path: path.write_bytes(b"half") and False)
    assert np.isfinite(writer_for(runner)[0].decoder.logits()).all()
    assert list((own_home / "prefixes").iterdir()) == []
    assert "disk is full" in caplog.text


def test_prompt_beyond_the_context(gguf):
    agent = Agent(EmbeddedModel(gguf(), threads=1, context=256), max_tokens=5)
    for size in (300, 3_000_000):
        assert "context holds 256 tokens" in agent.run("x" * size).reason
    assert agent.run("short").error is None


def test_a_demanded_tool_is_shown_whatever_the_shortlist(gguf, monkeypatch):
    monkeypatch.setattr("surehand.models.embedded.runner.likeness", None)
    nothing = {"type": "object", "properties": {}, "additionalProperties": False}
    tools = tuple(Tool(f"report_{i}", f"Summarise ledger {i}.", nothing) for i in range(200))
    request = Request((Message("user", "Go on."),), tools, frozenset(["report_150"]), must_call=True)
    *_, reply = load(gguf()).generate(request)
    assert [call.name for call in reply.calls] == ["report_150"]


def test_only_a_catalogue_that_does_not_fit_gets_a_search(gguf):
    tools = tuple(Tool(f"report_{i}", f"Summarise ledger {i}.", {"properties": {}}) for i in range(200))
    runner = load(gguf())
    assert runner.tool_search(tools).name == "find_tools"
    assert runner.tool_search(tools[:2]) is None


def test_an_answer_never_starts_as_a_second_note(gguf, monkeypatch):
    runner = load(gguf())
    mark, evaluate = runner.engine.vocabulary.encode_after(NOTE)[0], runner.engine.evaluate

    def fond_of_notes(*arguments, **options):
        rows = [row.copy() for row in evaluate(*arguments, **options)]
        for row in rows:
            row[mark] += 1000
        return rows

    monkeypatch.setattr(runner.engine, "evaluate", fond_of_notes)
    writer, _ = writer_for(runner)
    assert writer.note().startswith(NOTE)
    assert not next(writer.prose(may_call=False)).startswith(NOTE[0])
