from __future__ import annotations

import enum
import functools
import json
import sqlite3
from datetime import date
from typing import Annotated, Literal

import pytest
from pydantic import AfterValidator, BaseModel, Field

from surehand import Agent, Call, Context, Tool, ToolError, UsageError, load_tool, tool
from surehand.bridges.toolfile import load_file
from surehand.models import ScriptedModel


class Part(BaseModel):
    name: str
    parts: list[Part] = []


class Colour(enum.Enum):
    RED = "red"


def parameters(function):
    return Tool.from_function(function).spec["function"]["parameters"]


def run_call(source, name, /, **arguments):
    return Agent(ScriptedModel([Call(name, arguments), "done"]), tools=[source]).run("go")


@pytest.mark.parametrize(
    "section",
    [
        "Args:\n    city: Its name.",
        "Parameters\n----------\ncity : str\n    Its name.",
        ":param city: Its name.",
    ],
)
def test_docstring_styles(section):
    def weather(city: str): ...

    weather.__doc__ = f"Get the weather.\n\n{section}"
    assert Tool.from_function(weather).description == "Get the weather."
    assert parameters(weather)["properties"] == {"city": {"type": "string", "description": "Its name."}}


def test_rich_types_reach_the_function():
    def paint(size: Literal["s", "l"], day: date, colour: Colour, part: Part, /, note: str | None = None):
        return size, day, colour, part, note

    run = run_call(paint, "paint", size="S", day="2031-05-04", colour="red", part={"name": "a"})
    assert run.calls[0].result == ("s", date(2031, 5, 4), Colour.RED, Part(name="a"), None)
    assert parameters(paint)["properties"]["note"] == {"type": "string"}


def test_field_as_default_and_as_annotation():
    def page(size: int = Field(5, ge=1, description="Rows."), word: Annotated[str, "A word."] = "a"):
        return size, word

    assert parameters(page)["properties"] == {
        "size": {"type": "integer", "default": 5, "minimum": 1, "description": "Rows."},
        "word": {"type": "string", "default": "a", "description": "A word."},
    }
    assert run_call(page, "page").calls[0].result == (5, "a")


def test_recursive_type_is_finite_and_checked_at_every_level():
    def build(part: Part): ...

    for source in (
        Tool.from_function(build),
        Tool.from_schema({"name": "build", "parameters": Tool.from_function(build).parameters}, build),
    ):
        assert "$ref" not in json.dumps(source.spec)
        run = run_call(source, "build", part={"name": "a", "parts": [{"name": "b", "parts": [{}]}]})
        assert run.calls == []
        assert "part.parts.0.parts.0" in run.messages[2].text


def test_parameter_names_are_never_keywords():
    def add(
        title: str,
        type: str,
        items: list[str],
        config: str,
        self: str,
        model_config: str,
        _x: str,
        default: str,
    ):
        return locals()

    given = dict.fromkeys(["title", "type", "config", "self", "model_config", "_x", "default"], "v") | {"items": ["v"]}
    assert parameters(add)["properties"].keys() == given.keys()
    assert run_call(add, "add", **given).calls[0].result == given


def test_unresolvable_or_unusable_hints_name_the_parameter():
    def brew(size: Missing): ...  # noqa: F821
    def store(db: sqlite3.Connection): ...

    with pytest.raises(UsageError, match=r"'brew', parameter 'size'"):
        Tool.from_function(brew)
    with pytest.raises(UsageError, match=r"'store', parameter 'db'"):
        Tool.from_function(store)


def test_type_defined_inside_a_function():
    class Local(BaseModel):
        n: int

    @tool
    def take(value: Local):
        return value.n

    assert run_call(take, "take", value={"n": "3"}).calls[0].result == 3
    assert take(Local(n=1)) == 1


@pytest.mark.parametrize("text", ['{"seats": 2}', "[4, 5]", "null", "7"])
def test_text_stays_text_where_a_string_is_accepted(text):
    def save(body: str | None):
        return body

    assert run_call(save, "save", body=text).calls[0].result == text


def test_checks_reach_the_feedback():
    def even(n):
        if n % 2:
            raise ValueError("must be even")
        return n

    @tool
    def box(code: Annotated[str, Field(pattern=r"^(?!X)\w+$")], n: Annotated[int, AfterValidator(even)]): ...

    feedback = run_call(box, "box", code="X1", n=3).messages[2].text
    assert "code: String should match pattern" in feedback
    assert "n: must be even" in feedback


def test_context_is_hidden_and_filled():
    def whoami(context: Context):
        return context.user, context.deps

    agent = Agent(ScriptedModel([Call("whoami"), "ok", Call("whoami"), "ok"]), tools=[whoami])
    assert parameters(whoami)["properties"] == {}
    first = agent.run("a", user="u", deps=1)
    assert agent.run("b", after=first).calls[0].result == ("u", 1)


class Notes:
    def __init__(self):
        self.seen = []

    def setup(self):
        self.db = sqlite3.connect(":memory:")
        self.db.execute("create table notes (text)")

    def add(self, text: str):
        self.seen.append(text)
        self.db.execute("insert into notes values (?)", (text,))
        return self.db.execute("select count(*) from notes").fetchone()[0]


def test_toolkit_state_belongs_to_one_conversation():
    notes = Notes()
    agent = Agent(ScriptedModel([Call("add", {"text": "x"}), "ok"] * 3), tools=[notes])
    first = agent.run("a")
    second, other = agent.run("b", after=first), agent.run("c")
    assert [t.name for t in agent.tools] == ["add"]
    assert [run.calls[0].result for run in (first, second, other)] == [1, 2, 1]
    assert (second.state(notes).seen, notes.seen) == (["x", "x"], [])


def test_marking_again_leaves_the_first_tool_alone():
    @tool(effects="read")
    async def first(n: int):
        """Double."""
        return 2 * n

    second = tool(first, name="second")
    assert (Tool.from_function(first).name, Tool.from_function(second).effects) == ("first", "read")
    assert run_call(second, "second", n=2).calls[0].result == 4


def test_partial_and_generator():
    def count(start: int, stop: int):
        yield from range(start, stop)

    assert run_call(functools.partial(count, 1), "count", stop=3).calls[0].result == [1, 2]


def test_schema_without_function_pauses_for_its_result():
    schema = {"type": "function", "function": {"name": "ping"}}
    agent = Agent(ScriptedModel([Call("ping"), "ok"]), tools=[schema])
    run = agent.run("go")
    with pytest.raises(UsageError, match="results="):
        agent.resume(run, approve=True)
    assert agent.resume(run, results={run.pending[0].id: "pong"}).calls[0].result == "pong"


def test_outside_reference_is_never_fetched(serve):
    server = serve(lambda request: (200, {"type": "integer"}))
    source = Tool.from_schema({"name": "f", "parameters": {"properties": {"a": {"$ref": server.url}}}}, lambda a: a)
    assert run_call(source, "f", a="x").calls[0].result == "x"
    assert server.requests == []


def test_deep_nesting_is_refused():
    value = []
    for _ in range(200):
        value = [value]
    with pytest.raises(ToolError, match="nested"):
        Tool.from_function(lambda a=None: a, name="f").bind({"a": value}, Context())


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        (["calculater"], "Did you mean 'calculator'"),
        (["calculator"] * 2, "Two tools"),
        ([Notes], r"Notes\(\)"),
        ([3], "is no tool"),
        (["no.py"], "no tools file"),
    ],
)
def test_bad_tools(tools, message):
    with pytest.raises(UsageError, match=message):
        Agent(ScriptedModel([]), tools=tools)


def test_unknown_option():
    with pytest.raises(UsageError, match="Did you mean 'region'"):
        load_tool("phone_location", regoin="US")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_tools_file_encodings(tmp_path, encoding):
    path = tmp_path / "t.py"
    path.write_bytes(
        'from os.path import join\r\ndef trains():\r\n    "查询列车时刻"\r\ndef _hidden(): ...\r\n'.encode(encoding)
    )
    assert [function.__doc__ for function in load_file(path)] == ["查询列车时刻"]


def test_tools_file_prefers_marked_functions_and_reports_its_line(tmp_path):
    path = tmp_path / "t.py"
    path.write_text("from surehand import tool\n@tool\ndef a(): ...\ndef b(): ...\n")
    assert [function.__name__ for function in load_file(path)] == ["a"]
    path.write_text("\n1 / 0\n")
    with pytest.raises(UsageError, match="line 2: ZeroDivisionError"):
        load_file(path)
