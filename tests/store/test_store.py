import json
import os
import sqlite3
import subprocess
import sys

import pytest
from conftest import DATA

from surehand import Agent, Call, Image, UsageError, tool
from surehand.cli import main
from surehand.events import Nested
from surehand.models import ScriptedModel
from surehand.store import Store, StoreError
from surehand.store.log import RunLog


def script(request):
    """Depends on the messages alone, as a real model does."""
    done = [message.calls[0].name for message in request.messages if message.role == "tool"]
    if request.tools[0].name == "pay":
        return "Paid." if done else Call("pay", {"amount": 5})
    if not done:
        return [Call("look", {"item": "a"}), Call("look", {"item": "b"})]
    if len(done) == 2 and request.messages[-1].role != "note":
        return '<tool_call>{"name": "note", "argu'
    return {2: Call("note", {}), 3: Call("clerk", {"question": "Pay 5."})}.get(len(done), "All done.")


def make(folder, **options):
    def effect(name):
        with open(folder / "effects", "a") as file:
            print(name, file=file)
        return name

    @tool(effects="read")
    def look(item: str):
        return item

    @tool(effects="write")
    def note():
        return effect("note")

    @tool(approval=True)
    def pay(amount: int):
        return effect(f"pay {amount}")

    clerk = Agent(tools=[pay], name="clerk")
    return Agent(ScriptedModel(script), tools=[look, note, clerk], store=folder / "runs.db", **options)


def effects(folder):
    return (folder / "effects").read_text().splitlines() if (folder / "effects").exists() else []


def to_the_end(agent, run, folder):
    """As a user who looks whether an interrupted call took effect."""
    while run.pending:
        [call] = run.pending
        happened = any(line.startswith(call.name) for line in effects(folder))
        decision = {"results": {call.id: "done"}} if happened else {"approve": True, "call": call.id}
        run = agent.resume(run.id, **decision)
    return run


def crash(folder, count, moment):
    """Die right after the log's `count`-th event is written, or right before."""
    append, seen = RunLog.append, []

    def dying(store, run, event):
        seen.append(event)
        if len(seen) == count and moment == "before":
            os._exit(9)
        append(store, run, event)
        if len(seen) == count:
            os._exit(9)

    RunLog.append = dying
    agent = make(folder)
    to_the_end(agent, agent.run("Go."), folder)


CRASHES = """
import os, pathlib, sys
from store import test_store
test_store.make(pathlib.Path(sys.argv[1]))  # imports all, once
for count in range(2, int(sys.argv[2]) + 1):
    for moment in ("before", "after"):
        if not os.fork():
            test_store.crash(pathlib.Path(sys.argv[1], f"{moment}{count}"), count, moment)
            os._exit(0)
        assert os.waitstatus_to_exitcode(os.wait()[1]) == 9
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="forks a process for each crash")
def test_a_run_survives_death_at_each_event(tmp_path):
    agent = make(tmp_path)
    whole = to_the_end(agent, agent.run("Go."), tmp_path)
    assert (whole.answer, effects(tmp_path)) == ("All done.", ["note", "pay 5"]) and len(whole.events) > 20
    subprocess.run([sys.executable, "-c", CRASHES, tmp_path, str(len(whole.events))], cwd=DATA.parent, check=True)
    folders = [*tmp_path.glob("before*"), *tmp_path.glob("after*")]
    assert len(folders) == 2 * (len(whole.events) - 1)
    for folder in folders:
        agent = make(folder)
        [stored] = agent.store.runs()
        run = to_the_end(agent, agent.resume(stored.id), folder)
        assert (run.answer, effects(folder)) == ("All done.", ["note", "pay 5"]), folder.name
        assert [call.name for call in run.calls] == ["look", "look", "note", "clerk"]


def test_an_interrupted_write_is_put_to_the_user_and_a_read_is_repeated(tmp_path):
    for name, status in (("look", "clerk"), ("note", "note")):
        agent = make(tmp_path / name)
        stream = agent.stream("Go.")
        next(event for event in stream if event.type == "call_started" and event.call.name == name)
        stream.close()
        run = agent.resume(agent.store.runs()[0].id)
        assert run.pending[0].name == {"clerk": "pay"}.get(status, status)
    run = agent.resume(run.id, approve=False)
    assert "may have taken effect" in run.calls[2].error and effects(tmp_path / "note") == []


def test_a_call_in_a_child_run_can_be_edited_days_later(tmp_path):
    run = make(tmp_path).run("Go.")
    with pytest.raises(UsageError, match="still paused"):
        make(tmp_path).resume(run.id, arguments={"amount": "much"})
    run = make(tmp_path).resume(run.id, arguments={"amount": 3})
    assert effects(tmp_path) == ["note", "pay 3"] and any(isinstance(event, Nested) for event in run.events)


def test_a_second_writer_is_fenced_off(tmp_path):
    agent = make(tmp_path)
    stale = agent.run("Go.")
    agent.resume(stale.id, approve=True)
    with pytest.raises(StoreError, match="elsewhere"):
        agent.resume(stale, approve=True)
    assert effects(tmp_path) == ["note", "pay 5"] and agent.store.load(stale.id).status == "answered"


def test_a_conversation_comes_back_whole(tmp_path):
    import PIL.Image

    def draw():
        return {"picture": Image(PIL.Image.new("RGB", (2, 2))), "odd": [float("nan"), "\ud800\0", {"path": "/"}]}

    agent = Agent(ScriptedModel([Call("draw"), "画好了", "Yes."]), tools=[draw], store=tmp_path / "runs.db")
    first = agent.run("画\0", user="ann", deps={"key": "secret"})
    second = agent.run("Sure?", after=first.id)
    loaded = agent.store.load(first.id)
    assert loaded.to_dict() == first.to_dict() and loaded.calls[0].result["picture"] == first.files[0]
    assert [event.to_dict() for event in loaded.events] == [event.to_dict() for event in first.events]
    agent.store.delete(first.id)
    assert agent.store.load(second.id).to_openai() == second.to_openai() and second.conversation == first.id
    assert not any(b"secret" in file.read_bytes() for file in tmp_path.glob("runs.db*"))


def test_stores_that_cannot_be_used_are_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("my notes " * 100)
    with pytest.raises(StoreError, match="not a database"):
        Store(tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "my notes " * 100
    Store(tmp_path / "new.db").close()
    with sqlite3.connect(tmp_path / "new.db") as connection:
        connection.execute("INSERT INTO surehand_schema VALUES (99)")
    with pytest.raises(StoreError, match="newer"):
        Store(tmp_path / "new.db")


def test_the_command_line_pauses_lists_resumes_and_exports(tmp_path, serve, capsys, monkeypatch):
    def respond(request):
        if request.body is None:
            return 200, {"data": [{"id": "m"}]}
        done = request.body["messages"][-1]["role"] == "tool"
        text = request.body["messages"][-1]["content"] if done else '<tool_call>{"name": "pay", "arguments": {"n": 5}}'
        return 200, {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}

    def command(*words):
        return main([str(word) for word in words]), capsys.readouterr().out

    (tmp_path / "pay.py").write_text(
        "from surehand import tool\n@tool(approval=True)\ndef pay(n: int): return f'paid {n}'"
    )
    monkeypatch.setattr(sys, "stdin", open(os.devnull))  # noqa: SIM115
    monkeypatch.chdir(tmp_path)
    code, out = command("run", "Pay 5.", "--tools", "pay.py", "--model", serve(respond).url + "/v1", "--json")
    id = json.loads(out)["id"]
    monkeypatch.chdir("/")
    assert code == 3 and f"{id}" in command("runs", "--status", "paused")[1]
    assert command("resume", id, "--arguments", '{"n": 2}') == command("resume", id) == (0, "paid 2\n")
    assert "pay(n=2) -> paid 2" in command("runs", "show", id)[1]
    assert json.loads(command("runs", "export", "--format", "openai")[1])["messages"][-1]["content"] == "paid 2"
    assert command("runs", "delete", id, "typo")[0] == 2 and command("runs", "delete", id)[0] == 0
    assert command("runs", "list", "--json") == (0, "[]\n")


def test_a_typed_answer_needs_its_type_again(tmp_path):
    agent = Agent(ScriptedModel(["[1, 2]"]), store=tmp_path / "runs.db")
    run = agent.run("Two numbers?", output=list[int])
    assert agent.resume(run.id, output=list[int]).output == [1, 2]
    with pytest.raises(UsageError, match="output="):
        agent.resume(run.id)


def test_a_store_of_schema_1_opens_and_resumes(tmp_path):
    """Never write this file again: a new schema gets a new one."""
    with sqlite3.connect(tmp_path / "runs.db") as connection:
        connection.executescript((DATA / "runs-1.sql").read_text("utf-8"))
    agent = make(tmp_path)
    [stored] = agent.store.runs()
    run = agent.resume(stored.id, approve=True)
    assert (stored.status, run.answer, effects(tmp_path)) == ("paused", "All done.", ["pay 5"])
    assert [call.result for call in run.calls] == ["a", "b", "note", "Paid."]
