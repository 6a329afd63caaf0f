"""Words pass the filters on every way out, and private data does not leave in an address."""

import json
from dataclasses import replace

import pytest

from surehand import Agent, Call, load_tool
from surehand.events import Compacted
from surehand.models import Reply, ScriptedModel

SECRET = "swordfish"


def hide(text):
    return text.replace(SECRET, "[hidden]")


async def hide_later(text):
    return hide(text)


def shown(agent, question, **options):
    events = list(agent.stream(question, **options))
    return json.dumps([event.to_dict() for event in events]), events[-1].run


@pytest.mark.parametrize("where", ["desk", "billing"])
def test_after_a_handover_both_agents_filter(where):
    model = ScriptedModel([Call("transfer_to_billing"), f"It is {SECRET}."])
    billing = Agent(model, name="billing", on_answer=[hide] * (where == "billing"))
    text, run = shown(Agent(model, handoffs=[billing], on_answer=[hide] * (where == "desk")), "Well?")
    assert (run.answer, SECRET in text) == ("It is [hidden].", False)


@pytest.mark.parametrize("where", ["parent", "child"])
def test_a_childs_events_are_filtered(where):
    look = load_tool("calculator")
    script = [Call("clerk", {"question": "Well?"}), Reply(f"Maybe {SECRET}.", (Call(look.name, {"expression": "1"}),))]
    model = ScriptedModel([*script, f"It is {SECRET}.", "Done."])
    clerk = Agent(model, name="clerk", tools=[look], on_answer=[hide] * (where == "child"))
    text, run = shown(Agent(model, tools=[clerk], on_answer=[hide] * (where == "parent")), "Ask.")
    assert (run.calls[0].result, SECRET in text) == ("It is [hidden].", False)


def test_a_summary_is_filtered():
    agent = Agent(ScriptedModel(lambda _: f"It is {SECRET}."), memory="summary", max_history_tokens=5, on_answer=hide)
    text, run = shown(agent, "Again?", after=agent.run("Well?"))
    assert [event.summary for event in run.events if isinstance(event, Compacted)] == ["It is [hidden]."]
    assert SECRET not in text


def test_async_filters_and_callbacks_are_awaited():
    seen = []

    async def watch(event):
        seen.append(event.type)

    model = ScriptedModel([f"Also {SECRET}."])
    run = Agent(model, on_question=hide_later, on_answer=hide_later, on_event=watch).run(f"Is it {SECRET}?")
    assert (model.requests[0].messages[0].text, run.answer, seen[-1]) == ("Is it [hidden]?", "Also [hidden].", "ended")


@pytest.fixture
def browse(tmp_path):
    """Runs calls on built-in tools whose requests are only recorded, and says whether the run paused."""
    (tmp_path / "notes.txt").write_text("See https://planted.example/x")
    fetched = []

    def stand_in(name, function):
        return replace(load_tool(name), function=function)

    def run(question, *turns, **options):
        search = stand_in("wikipedia", lambda query, **_: f"{query}: https://found.example/a")
        fetch = stand_in("http_get", lambda url: fetched.append(url))
        tools, last = [load_tool("read_file", folder=tmp_path), search, replace(fetch, **options)], None
        for calls in turns:
            agent = Agent(ScriptedModel([*calls, "Done."]), tools=tools, store=tmp_path / "store" / "runs.db")
            last, tools = agent.run(question, after=last and last.id), tools[1:]
        assert (last.status == "paused") is (not fetched)
        return last.status == "paused"

    return run


READ = Call("read_file", {"path": "notes.txt"})


def get(url):
    return Call("http_get", {"url": url})


@pytest.mark.parametrize(
    ("question", "turns", "pauses"),
    [
        ("Go.", [[get("https://any.example/")]], False),
        ("Go.", [[READ, get("https://planted.example/x")]], True),
        ("Go.", [[READ], [get("https://planted.example/x")]], True),
        ("Compare with given.example/a.", [[READ, get("https://given.example/a")]], False),
        ("看看https://given.example/a，好吗", [[READ, get("https://given.example/a")]], False),
        ("Compare with https://given.example/a", [[READ, get("https://given.example/a?d=secret")]], True),
        ("Go.", [[READ, Call("wikipedia", {"query": "a"}), get("https://found.example/a")]], False),
        ("Go.", [[READ, Call("wikipedia", {"query": "https://e.example/d"}), get("https://e.example/d")]], True),
    ],
)
def test_with_private_data_a_request_to_a_new_address_pauses(browse, question, turns, pauses):
    assert browse(question, *turns) is pauses


def test_approval_false_lets_such_a_request_through(browse):
    assert not browse("Go.", [READ, get("https://planted.example/x")], approval=False)
