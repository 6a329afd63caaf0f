import pytest

from surehand import Agent, Call, UsageError
from surehand.core.openai import from_openai
from surehand.events import Compacted
from surehand.models import ScriptedModel
from surehand.support.words import estimate_tokens


def script(request):
    last = request.messages[-1]
    if not request.tools:
        return f"Summed up; it began with {last.text[:50]}"
    return "Noted, thank you." if last.role == "tool" else Call("calculator", {"expression": "1+1"})


@pytest.mark.parametrize("memory", ["window", "summary"])
def test_200_turns_stay_in_the_context(memory):
    model, run, dropped = ScriptedModel(script, context=1024), None, []
    agent = Agent(model, tools=["calculator"], memory=memory)
    for turn in range(200):
        run = agent.run(f"Question {turn}", after=run)
        assert run.status == "answered"
        dropped += [question for event in run.events if isinstance(event, Compacted) for question in event.dropped]
    kept = [message.text for message in run.messages if message.role == "user"]
    assert dropped + kept == [f"Question {turn}" for turn in range(200)]
    assert ("Summed up" in run.messages[0].text) == (memory == "summary")
    for request in model.requests:
        assert sum(estimate_tokens(message.text) for message in request.messages) < 1024
        asked, answered = (
            [c.id for m in request.messages if m.role == r for c in m.calls] for r in ("assistant", "tool")
        )
        assert asked == answered


def test_messages_go_to_openais_format_and_back():
    agent = Agent(ScriptedModel(script), tools=["calculator"])
    run = agent.run("苏州?")
    assert from_openai(run.to_openai()) == run.messages
    later = agent.run("More?", after=[{"role": "system", "content": "Be brief."}, *run.to_openai()])
    assert [turn["role"] for turn in later.to_openai()[:6]] == [
        "system",
        "user",
        "assistant",
        "tool",
        "assistant",
        "user",
    ]


def test_repeated_ids_and_the_older_format_are_paired():
    def call(n):
        return {"id": "c0", "type": "function", "function": {"name": "f", "arguments": f'{{"n": {n}}}'}}

    messages = from_openai(
        [
            {"role": "user", "content": [{"type": "text", "text": "Hi"}]},
            {"role": "assistant", "content": None, "tool_calls": [call(1), call(2)]},
            *({"role": "tool", "tool_call_id": "c0", "content": text} for text in ("one", "Error: two")),
            {"role": "assistant", "function_call": call(3)["function"]},
            {"role": "function", "name": "f", "content": "[3]"},
        ]
    )
    done = [message.calls[0] for message in messages if message.role == "tool"]
    assert [(c.arguments["n"], c.result, c.error) for c in done] == [(1, "one", None), (2, None, "two"), (3, [3], None)]
    assert len({c.id for c in done}) == 3


@pytest.mark.parametrize("turn", [{"content": "a"}, {"role": "boss"}, {"role": "tool", "content": "a"}, "text"])
def test_a_bad_message_is_named(turn):
    with pytest.raises(UsageError, match="Message 1"):
        from_openai([{"role": "user", "content": "a"}, turn])
