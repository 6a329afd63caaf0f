import json

import pytest
from conftest import DATA
from hypothesis import given
from hypothesis import strategies as st

from surehand import Agent, Call, Tool
from surehand.formats.lenient import Scanner
from surehand.formats.profiles import PROFILES
from surehand.formats.reader import Gate, read_reply
from surehand.models import ScriptedModel

LINES = [json.loads(line) for line in (DATA / "replies.jsonl").read_text("utf-8").splitlines()]
TOOLS = Agent(ScriptedModel([]), tools=[DATA / "reply_tools.py"]).tools
CALL = '<tool_call>{"name": "current_time", "arguments": {}}</tool_call>'
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e30, 1e30) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=8,
)


@pytest.mark.parametrize("line", LINES, ids=[line["what"] for line in LINES])
def test_reply(line):
    model = ScriptedModel([line["reply"], "second reply"])
    run = Agent(model, tools=TOOLS).run("Go on with 13812345678.")
    calls = [{"name": call.name, "arguments": call.arguments} for call in run.calls]
    assert calls == ([] if line["expect"] == "retry" else line["expect"])
    assert len(model.requests) == (1 if line["expect"] == [] else 2)


@pytest.mark.parametrize("line", [line for line in LINES if line["kind"] == "dialect"], ids=lambda line: line["what"])
def test_a_cut_reply_never_runs_a_different_call(line):
    whole = read_reply(line["reply"], TOOLS).calls
    for end in range(len(line["reply"])):
        run = Agent(ScriptedModel([line["reply"][:end], "ok", "ok"]), tools=TOOLS).run("go")
        assert [str(call) for call in run.calls] == [
            str(Call(c.name, TOOLS_BY_NAME[c.name].mend(c.arguments))) for c in whole
        ][: len(run.calls)]


TOOLS_BY_NAME = {tool.name: tool for tool in TOOLS}


@pytest.mark.parametrize(
    "text",
    [
        f"Write `{CALL}` to call it.",
        f"For example:\n```\n{CALL}\n```",
        f"> {CALL}",
        "Calls go in <tool_call> tags.",
        "Plan\nAction: buy milk tomorrow",
        '{"name": "Ada", "age": 36}',
        "current_time() tells the time.",
        "[1] is a footnote",
    ],
)
def test_answers_stay_answers(text):
    reply = read_reply(text, TOOLS)
    assert (reply.text, reply.calls, reply.problem) == (text, (), None)


@pytest.mark.parametrize(
    "text",
    [
        '<tool_call>{"name": "calculator", "arguments": {"expression": "1", "expression": "2"}}',
        "<tool_call>" + "[" * 100_000,
    ],
)
def test_ambiguous_or_too_deep_is_refused(text):
    assert read_reply(text, TOOLS).problem


@pytest.mark.parametrize(
    "syntax", ['<tool_call>{{"name": "{}"}}', "[{}()]", "<function={}>{{}}", "Action: {}\nAction Input: {{}}"]
)
def test_similar_names_stay_apart(syntax):
    names = ["notes.find", "notes-find", "notes_find"]
    tools = [Tool.from_schema({"name": name}) for name in names]
    assert [read_reply(syntax.format(name), tools).calls[0].name for name in names] == names


@given(JSON, st.booleans())
def test_scanner_reads_all_json(value, ascii_only):
    assert Scanner(json.dumps(value, ensure_ascii=ascii_only)).value() == value


@given(st.dictionaries(st.text(), JSON, max_size=3), st.sampled_from(PROFILES))
def test_what_we_write_reads_back(arguments, profile):
    call = Call("send_message", arguments)
    assert read_reply(profile.write(call), TOOLS).calls == (call,)


@given(
    st.sampled_from([line["reply"] for line in LINES] + [" 鳕鱼 < 🐟 [a]\nAct now \n", "<think>x</think>\nSo."]),
    st.integers(1, 9),
)
def test_streaming_shows_only_the_start_of_the_final_text(text, size):
    gate = Gate(TOOLS)
    shown = "".join(gate.feed(text[i : i + size]) for i in range(0, len(text), size))
    assert read_reply(text, TOOLS).text.startswith(shown)
    assert "tool_call" not in shown
