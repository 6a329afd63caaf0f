import pytest

from surehand import Agent, Call, UsageError, tool
from surehand.events import HandedOver, Nested, Text
from surehand.models import Reply, ScriptedModel


def test_an_agent_is_a_tool_and_borrows_the_model():
    maths = Agent(tools=["calculator"], name="maths", description="Does sums.", instructions="Be exact.")
    model = ScriptedModel(
        [Call("maths", {"question": "6*7?"}), Call("calculator", {"expression": "6*7"}), "42", "It is 42."]
    )
    events = list(Agent(model, tools=[maths]).stream("Six sevens?"))
    run = events[-1].run
    assert [(call.name, call.result) for call in run.calls] == [("maths", "42")]
    assert [message.text for message in model.requests[1].messages] == ["Be exact.", "6*7?"]
    assert "".join(e.text for e in events if isinstance(e, Text)) == "It is 42."
    assert any(isinstance(e, Nested) and e.event.type == "call_finished" for e in events) and run.usage.generated == 6


def test_a_childs_failure_is_a_tool_error():
    child = Agent(ScriptedModel([]), name="mute")
    run = Agent(ScriptedModel([Call("mute", {"question": "Hi"}), "No luck."]), tools=[child]).run("Ask.")
    assert "no reply" in run.calls[0].error and run.answer == "No luck."


def test_approval_two_levels_down_pauses_the_whole_run():
    sent = []
    inner = Agent(tools=[tool(lambda: sent.append(1), name="send", approval=True)], name="inner")
    question = {"question": "Send."}
    model = ScriptedModel([Call("middle", question), Call("inner", question), Call("send"), "a", "b", "c"])
    agent = Agent(model, tools=[Agent(tools=[inner], name="middle")])
    run = agent.run("Send.")
    assert (run.status, run.pending[0].name, sent) == ("paused", "send", [])
    assert (agent.resume(run, approve=True).answer, sent, len(model.requests)) == ("c", [1], 6)


def test_a_handover_lasts_and_can_go_back(tmp_path):
    billing = Agent(name="billing", instructions="Bills only.", tools=["calculator"])
    model = ScriptedModel([Call("transfer_to_billing"), "Billing here.", Call("transfer_to_desk"), "Desk here."])
    desk = Agent(model, name="desk", handoffs=[billing], store=tmp_path / "runs.db")
    billing.add_handoffs(desk)
    first = desk.run("My bill?")
    assert (first.answer, first.agent) == ("Billing here.", "billing") and any(
        isinstance(e, HandedOver) for e in first.events
    )
    assert [message.text for message in model.requests[1].messages] == ["Bills only.", "My bill?"]
    second = desk.run("Something else.", after=first.id)
    assert model.requests[2].messages[0].text == "Bills only." and (second.answer, second.agent) == (
        "Desk here.",
        "desk",
    )


def test_endless_handovers_end():
    a, b = Agent(ScriptedModel(lambda request: Call(request.tools[0].name)), name="a"), Agent(name="b")
    a.add_handoffs(b)
    b.add_handoffs(a)
    assert a.run("Hm.").status == "exhausted"


def test_a_team_member_needs_a_name():
    with pytest.raises(UsageError, match="name="):
        Agent(tools=[Agent()])


def test_a_failed_child_tells_what_it_has_done():
    child = Agent(ScriptedModel([Call("send")]), tools=[tool(lambda: "sent", name="send")], name="post")
    run = Agent(ScriptedModel([Call("post", {"question": "Send."}), "Sent."]), tools=[child]).run("Send.")
    assert run.calls[0].error.endswith("again: send()")


def test_an_unsure_step_goes_to_the_larger_model():
    small = ScriptedModel([Reply("A guess.", confidence=0.4), "It is 42."])
    large = ScriptedModel([Call("calculator", {"expression": "6*7"})])
    events = list(Agent(small, escalate=large, tools=["calculator"]).stream("Six sevens?"))
    assert "".join(e.text for e in events if isinstance(e, Text)) == "It is 42."
    assert (events[-1].run.calls[0].result, len(large.requests)) == (42, 1)
