import json
from pathlib import Path

import pytest

from surehand import Agent, tool_names
from surehand.bridges import registry
from surehand.bridges.registry import Alias, Listing
from surehand.cli import main
from surehand.cli import tools as command
from surehand.models import ScriptedModel

OWN = '''
from surehand import File, tool

@tool
def sizes(first: File, more: list[File] = [], times: int = 1, label: str = "") -> dict:
    """Measure files."""
    print("noise")
    return {label: [len(file.path.read_bytes()) * times for file in [first, *more]]}
'''


@pytest.fixture
def call(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("own.py").write_text(OWN)
    Path("a.txt").write_text("abc")

    def run(*words):
        status = main(["tools", *words])
        out, err = capsys.readouterr()
        return status, (out if status == 0 or "--json" in words else err).strip()

    return run


def test_the_list_says_what_is_ready_and_what_is_lacking(call, monkeypatch):
    target = "surehand.toolbox.calculator:calculator"
    items = [
        Listing("fine", target),
        Alias("Fine", "fine"),
        Alias("keyed", "fine", keys=("NO_SUCH_TOKEN",)),
        Listing("wanting", target, ("NO_SUCH_KEY|NOR_THIS",), "big", ("no_such_module",)),
        Listing("broken", "no_such_module:tool"),
    ]
    for module in (registry, command):
        monkeypatch.setattr(module, "catalogue", lambda: {item.name: item for item in items})
    assert call()[1].splitlines() == [
        "fine(expression)  [read]  ready",
        "    Work out an arithmetic expression.",
        "    Aliases: Fine, keyed (lacks NO_SUCH_TOKEN)",
        "wanting(expression)  [read]  not ready",
        "    Work out an arithmetic expression.",
        '    Lacks: NO_SUCH_KEY or NOR_THIS; pip install "surehand[big]"',
        "broken  not ready",
        "    It does not load: No module named 'no_such_module'",
    ]
    assert "Lacks: NO_SUCH_TOKEN" in call("--tools", "keyed")[1]


def test_json_holds_every_schema(call):
    assert [spec["function"]["name"] for spec in json.loads(call("--json")[1])] == tool_names()
    assert json.loads(call("--tools", "own.py", "--json")[1])[0]["function"]["description"] == "Measure files."


@pytest.mark.parametrize(
    "words",
    [["2 * 3"], ["expression=2*3"], ['{"expression": "2*3"}'], ["-o", "timeout=9", "2*3"], ["expression=-2*-3"]],
)
def test_ways_to_pass_arguments(call, words):
    assert call("call", "Calculator", *words) == (0, "6")


def test_paths_become_media(call):
    words = ["call", "sizes", "a.txt", "-t", "own.py", "more=a.txt", "more=own.py", "times=2", "label=007"]
    assert call(*words) == (0, json.dumps({"007": [6, 6, 2 * len(Path("own.py").read_bytes())]}))


def test_options_attachments_and_returned_files(call):
    Path("2031").mkdir()
    Path("2031/b.txt").write_text("inside")
    assert call("call", "read_file", "b.txt", "-o", "folder=2031") == (0, "inside")
    code = "text=open('a.txt').read()\nwith open('b.txt', 'w') as f: f.write(text * 2)"
    report = json.loads(call("call", "python", code, "--file", "a.txt", "--json")[1])
    assert report["error"] is None and Path(report["files"][0]["path"]).read_text() == "abcabc"


@pytest.mark.parametrize(
    ("words", "status", "advice"),
    [
        (["calculater", "1"], 2, "Did you mean 'calculator'?"),
        (["calculator"], 2, "calculator(expression)"),
        (["calculator", "expresion=1"], 2, "Did you mean 'expression'?"),
        (["calculator", "1", "+", "1"], 2, "Put quotes"),
        (["sleep", "1", "-o", "max_second=2"], 2, "Did you mean 'max_seconds'?"),
        (["sleep", "1", "-o", "fast"], 2, "KEY=VALUE"),
        (["sizes", "no.txt", "-t", "own.py"], 2, "no file at"),
        (["calculator", "1/0"], 1, "Division by zero"),
        (["calculator", "1/0", "--json"], 1, '"error": "Division by zero."'),
    ],
)
def test_mistakes(call, words, status, advice):
    got, text = call("call", *words)
    assert got == status and advice in text


def test_the_reference_is_current(call, monkeypatch):
    monkeypatch.setenv("SUREHAND_SQL", "mine.db")
    assert call("reference", "--out", "page.md") == (0, "")
    page = Path(__file__).parents[2] / "docs" / "tool-reference.md"
    assert page.read_text("utf-8") == Path("page.md").read_text("utf-8"), (
        "Run: surehand tools reference --out docs/tool-reference.md"
    )


def test_a_file_offers_a_built_in_tool_only_if_it_marks_it(tmp_path):
    lines = ["from surehand import load_tool, tool", "clock = load_tool('current_time')"]
    (tmp_path / "tools.py").write_text("\n".join([*lines, "notes = tool(load_tool('memory'), timeout=3)"]))
    [offered] = Agent(ScriptedModel([]), tools=[tmp_path / "tools.py"]).tools
    assert (offered.name, offered.exposure, offered.timeout) == ("memory", "private", 3)
