"""The guard reads structure, so a scripted model shows all of it."""

import datetime
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from surehand import Agent, Call, Message, Tool, tool
from surehand.events import CallFinished, Notice, Text
from surehand.formats.chat import spec_text
from surehand.models import Reply, ScriptedModel
from surehand.policy import guard
from surehand.policy.shortlist import search_tool, shortlist

TODAY = datetime.date(2031, 5, 4)
ANYTHING = Tool("look", "Beds are named like BED-000.", {"type": "object", "properties": {}})


def finished(result, name="look", error=None, **arguments):
    call = Call(name, arguments, result=None if error else result, error=error)
    return [Message("assistant", "", (call,)), Message("tool", f"Error: {error}" if error else result, (call,))]


def errors(run):
    return [event.call.error for event in run.events if isinstance(event, CallFinished)]


@pytest.mark.parametrize(
    ("question", "arguments", "passes"),
    [
        ("Water P-17.", {"plant": "P-17"}, True),
        ("Gieß bitte p 17!", {"plant": "P-17"}, True),
        ("给P-17浇水", {"plant": "P-17"}, True),
        ("Water plant 4417.", {"plant": "P-4417"}, True),
        ("Ring 138 0000 1234.", {"to": "13800001234"}, True),
        ("Ring 020 7946 0000.", {"to": "+442079460000"}, True),
        ("Water the first bed.", {"bed": "BED-000"}, True),
        ("Water P-171.", {"plant": "P-17"}, False),
        ("Water the fern.", {"plant": "P-17"}, False),
        ("Water the fern.", {"plantId": 17}, False),
        ("Water the ferns.", {"jobs": [{"plant": "P-17"}]}, False),
        ("Write to Li.", {"to": "li@example.com"}, False),
        ("Ring Li.", {"to": "+44 20 7946 0000"}, False),
        ("Tomorrow at noon, two dozen.", {"day": "2031-05-05", "at": "12:00", "count": 24}, True),
        ("How long between them?", {"expression": "1534 - 1187"}, True),
        ("In Tokyo, please.", {"zone": "Asia/Tokyo", "encoding": "UTF-8", "calendar_id": "primary"}, True),
    ],
)
def test_an_identifier_needs_a_source(question, arguments, passes):
    verdict = guard.check_call([Message("user", question)], [ANYTHING], Call("look", arguments))
    assert verdict.kind == ("pass" if passes else "refuse")


def test_a_parameters_own_name_is_no_identifier():
    height = Tool("height", "", {"type": "object", "properties": {"plant_id": {"type": "string"}}})
    verdict = guard.check_call([Message("user", "How tall?")], [height], Call("height", {"plant_id": "plant_id"}))
    assert verdict.kind == "refuse"


def test_an_error_that_echoes_an_identifier_is_no_source():
    messages = [Message("user", "Go."), *finished(None, "other", error="No plant P-17. Try P-18.", plant="P-17")]
    kinds = [guard.check_call(messages, [ANYTHING], Call("look", {"plant": p})).kind for p in ("P-17", "P-18")]
    assert kinds == ["refuse", "pass"]


@pytest.mark.parametrize(
    ("result", "answer", "passes"),
    [
        ('{"cm": 62.47}', "It is 62.5 cm, about 62.", True),
        ('{"cm": 62}', "It is 64 cm.", False),
        ('{"cm": 62}', "高64厘米。", False),
        ('[{"n":10},{"n":250}]', "That makes 260 in 2 lots.", True),
        ('[{"cents": 4250}, {"cents": 1990}, {"cents": 315}]', "That makes 65.55.", True),
        ('{"was": 180, "now": 45}', "It fell by 135, or 75%.", True),
        ('{"total": 1234.5}', "Es sind 1.234,50 €, also 1,234.50.", True),
        ('{"cents": 4250, "share": 0.15}', "It is 42.50, or 15%.", True),
        ('{"start": "15:00", "minutes": 90}', "From 3 pm to 16:30.", True),
        ('{"due": "2031-05-21"}', "On 21 May, in 17 days.", True),
        ("ok", "1. Dig.\n2. Sow.\n```\nsleep(45)\n```", True),
        ("ok", "The reference is 88213.", False),
        ("ok", "42.", False),
    ],
)
def test_a_figure_needs_a_source_after_a_result(result, answer, passes):
    asked = [Message("user", "Well?")]
    assert (guard.check_answer([*asked, *finished(result)], answer, TODAY).kind == "pass") is passes
    assert guard.check_answer(asked, answer, TODAY).kind == "pass"


PIECES = st.sampled_from(["P-17", "1,2", "1.234,5", "2031-13-45", "25:61", '"n": 0', "9" * 400, "如果", "a@b.c", "-0"])
TEXTS = st.lists(PIECES | st.text(max_size=4), max_size=8).map(" ".join)


@given(TEXTS, TEXTS, TEXTS)
def test_no_text_breaks_the_guard(question, result, written):
    messages = [Message("user", question), *finished(result)]
    assert guard.check_answer(messages, written, TODAY).kind in ("pass", "refuse")
    assert guard.check_call(messages, [ANYTHING], Call("look", {"id": written})).kind in ("pass", "refuse")


@pytest.fixture
def watered():
    return []


@pytest.fixture
def water(watered):
    def water(plant: str):
        watered.append(plant)
        return {"litres": 3}

    return water


def test_a_repeat_is_refused_and_then_put_to_the_user(water, watered):
    call = Call("water", {"plant": "fern"})
    run = Agent(ScriptedModel([[call, call], call]), tools=[water]).run("Water the fern.")
    assert (watered, errors(run), run.status) == (["fern"], [None, guard.REPEATED], "paused")


def test_a_read_is_repeated_after_a_write_or_to_poll(water):
    look, script = tool(lambda: "dry", name="look", effects="read"), Call("look")
    model = ScriptedModel([script, Call("water", {"plant": "fern"}), script, script, script, "Dry."])
    assert errors(Agent(model, tools=[look, water]).run("Go.")) == [None, None, None, guard.REPEATED, None]


def test_a_rejected_call_does_not_pause_again(water, watered):
    call = Call("water", {"plant": "fern"})
    agent = Agent(ScriptedModel([call, call, "I did not."]), tools=[tool(water, approval=True)])
    run = agent.resume(agent.run("Water the fern."), approve=False)
    assert (run.status, watered) == ("answered", [])


@pytest.mark.parametrize(
    ("marks", "doubt", "status"),
    [
        ({}, 0.1, "answered"),
        ({}, 0.9, "paused"),
        ({"effects": "write"}, 0.9, "paused"),
        ({"effects": "read"}, 0.9, "answered"),
        ({"approval": False}, 0.9, "answered"),
        ({"approval": True}, 0.0, "paused"),
    ],
)
def test_a_doubtful_call_pauses_by_default(water, tmp_path, marks, doubt, status):
    model = ScriptedModel([Call("water", {"plant": "fern"}, doubt=doubt), "Done."])
    agent = Agent(model, tools=[tool(water, **marks)], store=tmp_path / "runs.db")
    run = agent.run("The fern looks sad.")
    assert run.status == status
    assert (agent.resume(run.id, approve=True) if run.pending else run).answer == "Done."


def test_a_figure_without_a_source_is_never_streamed(water):
    model = ScriptedModel([Call("water", {"plant": "fern"}), "It got 47 litres today.", "It got 3 litres."])
    *events, ended = Agent(model, tools=[water]).stream("Water the fern.")
    last = max(i for i, event in enumerate(events) if isinstance(event, Notice))
    assert "47" not in "".join(event.text for event in events if isinstance(event, Text))
    assert (
        "".join(event.text for event in events[last:] if isinstance(event, Text)) == ended.answer == "It got 3 litres."
    )


def test_an_answer_holds_no_raw_error_and_no_false_claim(water, watered):
    script = [Call("water", {"plant": "P-17"}), guard.INVENTED.format('"P-17"'), Reply("Watered.", false_claim=True)]
    run = Agent(ScriptedModel([*script, Reply("Which plant?", outcome="asked")]), tools=[water]).run("Water it.")
    assert (run.answer, run.outcome, watered) == ("Which plant?", "asked", [])
    assert [m.text for m in run.messages if m.role == "note"] == [guard.PARROTED, guard.FALSE_CLAIM]


def test_the_outcome_is_unknown_unless_the_model_or_the_status_tells():
    assert Agent(ScriptedModel(["Hello."])).run("Hi").outcome is None
    assert Agent(ScriptedModel([])).run("Hi").to_dict()["outcome"] == "unable"


def test_a_shortlist_only_ever_appends():
    others = [Tool(f"report_{i}", f"Summarise ledger number {i}.", {"properties": {}}) for i in range(200)]
    height, water = (replace(ANYTHING, name=n, description=n) for n in ("plant_height", "浇水"))
    tools = [*others[:90], height, *others[90:], water]
    messages = [Message("user", "The plant's height?"), Message("assistant", "62"), Message("user", "请浇水")]
    first, later = (shortlist(messages[:n], tools, 2000, spec_text) for n in (1, 3))
    assert height in first[1] and len(first[1]) < 20 and water not in first[2]
    assert later[1] == first[1] and later[0][:3] == tuple(messages) and water in later[2]
    assert shortlist(messages, [water], 2000, spec_text) == (tuple(messages), (water,), (water,))


def test_a_model_that_sees_only_a_shortlist_can_search_for_the_rest():
    class Shortlisted(ScriptedModel):
        def tool_search(self, tools):
            return search_tool(tools)

    others = [Tool(f"report_{i}", f"Summarise ledger number {i}.", {"properties": {}}) for i in range(200)]
    water = replace(ANYTHING, name="irrigate", description="Waters a bed.")
    model = Shortlisted([Call("find_tools", {"task": "water a bed"}), "Found it."])
    run = Agent(model, tools=[*others, water]).run("The roses look thirsty.")
    before, after = (shortlist(request.messages, request.tools, 2000, spec_text) for request in model.requests)
    assert "irrigate" in run.calls[0].result
    assert before[1][-1].name == "find_tools"
    assert "irrigate" not in [tool.name for tool in before[2]]
    assert "irrigate" in [tool.name for tool in after[2]]
    assert after[1] == before[1]


@pytest.mark.parametrize(("value", "kind"), [("the_bed_id", "refuse"), ("yourBedId", "refuse"), ("orchid", "pass")])
def test_a_keys_name_is_no_key(value, kind):
    asked = [Message("user", "Water it.")]
    assert guard.check_call(asked, [ANYTHING], Call("look", {"bed_id": value})).kind == kind
