import asyncio
import json
import threading
from datetime import date

import pytest
from pydantic import BaseModel

from surehand import Agent, Call, Context, UsageError, tool
from surehand.events import Compacted, Ended, Notice, Text
from surehand.models import Model, Reply, ScriptedModel
from surehand.support.errors import ContextOverflow


@tool(effects="read")
def double(n: int):
    return 2 * n


def agent(script, *tools, **options):
    return Agent(ScriptedModel(script), tools=tools or [double], **options)


def test_steps_and_follow_up():
    a = agent([Call("double", {"n": 2}), Call("double", {"n": 4}), "It is 8.", "Yes."])
    run = a.run("Double 2 twice")
    assert (run.status, run.answer, [call.result for call in run.calls]) == ("answered", "It is 8.", [4, 8])
    following = a.run("Sure?", after=run)
    assert following.calls == []
    assert following.messages[:6] == run.messages


def test_reads_overlap_and_writes_keep_their_order():
    meeting, order = threading.Barrier(2, timeout=5), []

    @tool(effects="read")
    def read(n: int):
        meeting.wait()
        order.append("read")

    async def write(n: int):
        await asyncio.sleep(0.02 / n)
        order.append(n)

    calls = [Call(name, {"n": n}, id="c0") for name in ("read", "write") for n in (1, 2)]
    run = agent([calls, "ok"], read, write).run("go")
    assert order == ["read", "read", 1, 2]
    assert len({call.id for call in run.calls}) == 4


@pytest.mark.parametrize("value", [None, [], "", {}])
def test_empty_result_is_a_visible_success(value):
    run = agent([Call("f"), "ok"], tool(lambda: value, name="f")).run("go")
    assert (run.calls[0].result, run.calls[0].error) == (value, None)
    assert "empty" in run.messages[2].text


def test_odd_values_stay_valid_json():
    value = {date(2031, 5, 4): float("nan"), "scan": b"\xff\xd8\x00", "站": "苏州\ud800"}
    value["self"] = value
    run = agent([Call("f"), "ok"], tool(lambda: value, name="f")).run("go")
    assert run.messages[2].text.startswith('{"2031-05-04": "NaN", "scan": "<3 bytes #')
    assert "苏州" in run.messages[2].text
    for data in (run.to_dict(), *(event.to_dict() for event in run.events)):
        assert json.loads(json.dumps(data, allow_nan=False, ensure_ascii=False).encode()) == data


def test_failing_tool_is_retried_a_bounded_number_of_times():
    def broken():
        raise KeyError("x")

    a = agent(lambda request: Call("broken") if request.callable else "It is broken.", broken)
    run = a.run("go")
    assert [call.error for call in run.calls] == ["KeyError: 'x'"] * 3
    assert run.status == "answered"


@pytest.mark.parametrize(("effects", "runs"), [(None, 1), ("write", 1), ("read", 2), ("idempotent", 2)])
def test_only_safe_calls_are_repeated_after_a_time_out(effects, runs):
    @tool(effects=effects, timeout=0.02)
    def slow(context: Context):
        context.cancelled.wait(5)

    run = agent([Call("slow"), Call("slow"), "ok"], slow).run("go")
    assert [call.error[:9] for call in run.calls] == ["Timed out"] * runs


def test_tool_that_exits_is_an_error():
    def leave():
        raise SystemExit(3)

    assert "SystemExit" in agent([Call("leave"), "ok"], leave).run("go").calls[0].error


def test_approval_is_bound_to_one_call():
    watered = []

    @tool(approval=True)
    def water(bed: int):
        watered.append(bed)

    a = agent([[Call("water", {"bed": n}, id="c0") for n in (1, 2)], "ok"], water)
    run = a.run("go")
    assert (run.status, watered, run.pending[0].arguments) == ("paused", [], {"bed": 1})
    a.resume(run, approve=True)
    assert (run.status, watered, run.pending[0].arguments) == ("paused", [1], {"bed": 2})
    a.resume(run, approve=False)
    assert (run.status, watered, len(run.calls)) == ("answered", [1], 1)
    with pytest.raises(UsageError, match="not paused"):
        a.resume(run, approve=True)


def test_a_new_question_closes_a_pending_call():
    a = agent([Call("f"), "ok"], tool(lambda: 1, name="f", approval=True))
    paused = a.run("go")
    run = a.run("never mind", after=paused)
    assert (run.calls, run.messages[2].text) == ([], "This call was not run.")


@pytest.mark.parametrize("limit", [{"max_steps": 3}, {"max_tokens": 3}])
def test_limits(limit):
    run = agent(lambda request: Call("double", {"n": len(request.messages)}), **limit).run("go")
    assert (run.status, len(run.calls)) == ("exhausted", 3)
    assert next(iter(limit)) in run.reason


def test_time_limit_cuts_a_tool_short():
    async def hang():
        await asyncio.Event().wait()

    events = list(agent([Call("hang")], hang, max_seconds=0.2).stream("go"))
    assert (events[-1].status, events[-1].run.calls[0].error) == ("exhausted", "Interrupted.")


def test_unusable_replies_end_the_run():
    run = agent(lambda request: "<tool_call>{").run("go")
    assert run.status == "failed"
    assert "3 tries" in run.reason


class Height(BaseModel):
    metres: int


def test_typed_answer_comes_after_the_calls():
    a = agent([Call("double", {"n": 2}), "Four metres.", '{"metres": "x"}', '{"metres": 4}'])
    run = a.run("go", output=Height)
    assert run.output == Height(metres=4)
    assert [bool(request.output) for request in a.model.requests] == [False, False, True, True]


def test_filters_and_checks():
    def no_digits(text):
        if any(map(str.isdigit, text)):
            raise ValueError("No digits.")

    a = agent(
        ["It is 4", "a secret"],
        on_question=[str.upper, no_digits],
        on_answer=[no_digits, lambda t: t.replace("secret", "***")],
    )
    assert a.run("1").reason == "The question was refused: No digits."
    events = list(a.stream("go"))
    assert [event.text for event in events if isinstance(event, Text)] == ["a ***"]
    assert a.model.requests[0].messages[0].text == "GO"


def test_stream_matches_callbacks_and_joins_to_the_answer():
    seen = []
    events = list(agent([Call("double", {"n": 1}), "鳕鱼 🐟 twice"], on_event=seen.append).stream("go"))
    pieces = [event.text for event in events if isinstance(event, Text)]
    assert seen == events
    assert (len(pieces), "".join(pieces)) == (3, events[-1].answer)


def test_leaving_a_stream_cancels_the_run():
    seen = []
    stream = agent(["a b c"], on_event=seen.append).stream("go")
    next(stream)
    stream.close()
    assert isinstance(seen[-1], Ended)
    assert seen[-1].status == "cancelled"


def test_bulky_result_is_fitted_visibly():
    rows = [{"id": f"R-{i}", "note": "plain row " * 5} for i in range(3000)]
    run = agent([Call("f"), "ok"], tool(lambda: rows, name="f")).run("What about R-2177?")
    shown = run.messages[2].text
    assert run.calls[0].result is rows
    assert shown.startswith("[Result truncated")
    assert '"R-2177"' in shown
    assert len(shown) < 4000
    assert any(isinstance(event, Notice) for event in run.events)


def test_history_is_compacted_in_large_steps():
    def reply(request):
        if len(request.messages) > 16:
            raise ContextOverflow("Too long.")
        return "ok"

    a, run, compactions = agent(reply), None, 0
    for _ in range(30):
        run = a.run("again", after=run)
        compactions += sum(isinstance(event, Compacted) for event in run.events)
        assert run.status == "answered"
    assert compactions == 5


def test_blocking_run_works_in_any_loop_state():
    async def nested():
        return agent(["inner"]).run("go").answer

    async def inside():
        return agent([Call("nested"), "ok"], nested).run("go").calls[0].result

    assert asyncio.run(inside()) == "inner"
    assert agent(["again"]).run("go").answer == "again"
    assert asyncio.run(agent(["async"]).arun("go")).answer == "async"


def test_custom_model():
    class Echo(Model):
        async def generate(self, request):
            yield Reply(request.messages[-1].text)

    assert Agent(Echo()).run("hi").answer == "hi"
