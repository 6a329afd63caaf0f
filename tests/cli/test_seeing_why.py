"""From a wrong run to its cause, to a case, and to a training row."""

import json

import pytest

from surehand import Agent, Call, Tool
from surehand.cli import main
from surehand.core.model import Reply
from surehand.models import ScriptedModel
from surehand.store import Store
from surehand.tuning.rows import read_rows

TOOLS = """
from pathlib import Path
from surehand import Context, tool

@tool(effects="write")
def cancel(order: str, context: Context) -> str:
    "Cancel an order."
    Path("cancelled").write_text(order)
    return f"Cancelled {order}."
"""
WRONG = [Call("cancel", {"order": "Z-9999"}), Reply(calls=(Call("cancel", {"order": "A-1001"}),), confidence=0.62)]
QUESTION = "I have A-1001 and A-1002. Cancel the second."


@pytest.fixture
def surehand(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tools.py").write_text(TOOLS)

    def command(*words, script=()):
        model = ScriptedModel(list(script))
        monkeypatch.setattr("surehand.cli.options.local_model", lambda *_, **__: model)
        main(list(words))
        return capsys.readouterr()

    return command


@pytest.fixture
def wrong(surehand, tmp_path):
    (tmp_path / "orders.csv").write_text("order,price\nA-1001,5\n")
    flags = ["--tools", "tools.py", "--instructions", "Be brief.", "--file", "orders.csv", "--verbose", "--json"]
    printed = surehand("run", QUESTION, *flags, script=[*WRONG, "Done."])
    (tmp_path / "cancelled").unlink()
    return json.loads(printed.out)["id"], printed.err


def test_verbose_shows_each_step_and_who_wrote_what(surehand, wrong):
    id, live = wrong
    shown = surehand("runs", "show", id, "--verbose").out
    assert shown in live
    first, second, third = shown.split("--- Step ")[1:]
    assert "Cancel an order." in first and "Be brief." in first
    assert 'model calls cancel(order="Z-9999")' in first and "Surehand did not run cancel: " in first
    assert "(as before" in second and "Be brief." not in second and "62% sure" in second
    assert "Cancelled A-1001." in third and "model: Done." in third


def test_prompts_are_rebuilt_as_the_model_got_them_and_are_not_stored(tmp_path):
    class Telling(ScriptedModel):
        async def prompt_for(self, request):
            rebuilt.append(request)
            return ""

    rebuilt, model = [], Telling(["Final Answer: Hello.", "Action: calculator\nAction Input: 6*7", "Final Answer: 42"])
    agent = Agent(model, tools=["calculator"], strategy="react", instructions="Be kind.", store=tmp_path / "runs.db")
    run = agent.run("6 times 7?", after=agent.run("Hi"))
    agent.explain(run.id)
    assert [request.messages for request in rebuilt] == [request.messages for request in model.requests[1:]]
    assert "Be kind." not in json.dumps(Store(tmp_path / "runs.db").events(run.id))


def test_a_programs_run_is_shown_without_prompts(surehand, tmp_path):
    run = Agent(ScriptedModel(["Hello."]), store=tmp_path / "runs.db").run("Hi")
    printed = surehand("runs", "show", run.id, "--verbose", "--store", "runs.db")
    assert "model: Hello." in printed.out and "agent.explain(" in printed.err


def test_a_run_becomes_a_case_that_fails_once_corrected_and_runs_no_tool(surehand, wrong, tmp_path):
    case = json.loads(surehand("runs", "case", wrong[0]).out)
    assert (case["ask"], case["instructions"], len(case["files"])) == ([QUESTION], "Be brief.", 1)
    assert case["results"] == [{"name": "cancel", "arguments": {"order": "A-1001"}, "result": "Cancelled A-1001."}]

    def problems(case, script, out):
        (tmp_path / "case.jsonl").write_text(json.dumps(case))
        surehand("eval", "case.jsonl", "--out", out, script=script)
        return json.loads((tmp_path / out / "results.jsonl").read_text())["problems"]

    assert problems(case, [*WRONG, "Done."], "recorded") == []
    corrected = json.loads(json.dumps(case).replace('"order": "A-1001"', '"order": "A-1002"'))
    assert problems(corrected, [*WRONG, "Done."], "before") == ['missing call cancel(order="A-1002")']
    assert problems(corrected, [Call("cancel", {"order": "A-1002"}), "Done."], "after") == []
    assert not (tmp_path / "cancelled").exists()


def test_a_corrected_case_is_a_training_row(tmp_path):
    call = {"name": "cancel", "arguments": {"order": "A-1002"}}
    case = {"id": 1, "ask": QUESTION, "calls": [call], "results": [call | {"result": "Gone."}], "reply": "It is gone."}
    (tmp_path / "case.jsonl").write_text(json.dumps(case))
    cancel = Tool.from_schema({"name": "cancel", "parameters": {"properties": {"order": {"type": "string"}}}})
    [row] = read_rows(tmp_path / "case.jsonl", [cancel])
    assert [message.text for message in row.messages] == [QUESTION, "", "Gone.", "It is gone."]
    assert row.messages[1].calls[0].arguments == {"order": "A-1002"}
