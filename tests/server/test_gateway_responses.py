import json
import typing

import openai
import pytest
from gateways import function, gateway
from openai.types import responses as types
from pydantic import BaseModel

from surehand import Call
from surehand.core.openai import to_openai
from surehand.models import Model, Reply
from surehand.support.errors import ContextOverflow, ModelError

TOOLS = [{"type": "function", **function("weather")}]
CALLS = (Call("weather", {"city": "Oslo"}), Call("weather", {"city": "苏州"}))
QUESTION = {"role": "user", "content": "Oslo and 苏州?"}
EVENTS = {
    typing.get_args(event.model_fields["type"].annotation)[0]: event
    for event in typing.get_args(typing.get_args(types.ResponseStreamEvent)[0])
}


def script(request):
    results = [message.text for message in request.messages if message.role == "tool"]
    return " and ".join(results) if results else Reply("Let me look.", CALLS)


def checked_events(client, **request):
    """The client builds its objects without validating them."""
    stream = client.responses.create(model="any", stream=True, **request)
    events = [EVENTS[event.type].model_validate(event.to_dict()) for event in stream]
    assert [event.sequence_number for event in events] == list(range(len(events)))
    return events


def respond(client, stream, **request):
    if not stream:
        return types.Response.model_validate(client.responses.create(model="any", **request).to_dict())
    with client.responses.stream(model="any", **request) as events:
        return events.get_final_response()


@pytest.mark.parametrize("stream", [False, True])
def test_calls_and_their_outputs_reach_the_model_as_a_chat_would(stream):
    request = {"instructions": "Be brief.", "tools": TOOLS}
    with gateway(script) as (client, model):
        first = respond(client, stream, input=QUESTION["content"], **request)
        said, oslo, suzhou = first.output
        outputs = [
            {"type": "function_call_output", "call_id": suzhou.call_id, "output": "Warm"},
            {
                "type": "function_call_output",
                "call_id": oslo.call_id,
                "output": [{"type": "input_text", "text": "cold"}],
            },
        ]
        second = respond(client, stream, input=[QUESTION, *first.output, *outputs], **request)
        tools = [{"type": "function", "function": function("weather")}]
        client.chat.completions.create(model="any", messages=to_openai(model.requests[1].messages), tools=tools)
    assert (said.content[0].text, json.loads(suzhou.arguments)) == ("Let me look.", {"city": "苏州"})
    assert (second.output_text, second.status, second.usage.output_tokens) == ("Warm and cold", "completed", 3)
    _, ours, chats = model.requests
    assert [message.role for message in ours.messages] == ["system", "user", "assistant", "tool", "tool"]
    assert ours.messages[-1].calls[0].arguments == {"city": "Oslo"}
    assert (ours.messages, ours.allowed, ours.max_tokens) == (chats.messages, chats.allowed, chats.max_tokens)


def test_a_stream_has_openais_events_in_order():
    with gateway(["It is cold.", Reply("Wait.", CALLS)]) as (client, _):
        text = checked_events(client, input="Oslo?")
        calls = checked_events(client, input=[QUESTION], tools=TOOLS, parallel_tool_calls=False)
    assert [event.delta for event in text if event.type.endswith(".delta")] == ["It", " is", " cold."]
    assert [event.type.removeprefix("response.") for event in calls] == [
        *("created", "in_progress"),
        *("output_item.added", "content_part.added", "output_text.delta"),
        *("output_text.done", "content_part.done", "output_item.done"),
        *("output_item.added", "function_call_arguments.delta", "function_call_arguments.done", "output_item.done"),
        "completed",
    ]
    assert calls[-1].response.output == [event.item for event in calls if event.type.endswith("item.done")]


def test_items_of_another_provider_are_read():
    items = [
        QUESTION,
        {"type": "reasoning", "id": "rs_1", "summary": []},
        {"type": "function_call", "call_id": "a", "name": "weather", "arguments": '{"city": "Oslo"}'},
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "One moment."}]},
        {"type": "function_call_output", "name": "weather", "output": "Cold."},
    ]
    with gateway(script) as (client, model):
        assert client.responses.create(model="any", input=items, tools=TOOLS).output_text == "Cold."
    _, reply, _ = model.requests[0].messages
    assert (reply.text, reply.calls[0].id) == ("One moment.", "a")


def test_a_typed_answer():
    class Report(BaseModel):
        degrees: int

    described = {"type": "json_schema", "name": "a", "schema": {"type": "object"}, "description": "In Celsius."}
    with gateway(['{"degrees": "warm"}', '{"degrees": 4}', "{}"]) as (client, model):
        assert client.responses.parse(model="any", input="Oslo?", text_format=Report).output_parsed.degrees == 4
        client.responses.create(model="any", input="Oslo?", text={"format": described})
    assert "In Celsius." in model.requests[-1].messages[-1].text


def test_a_reply_that_is_cut_off_is_incomplete():
    with gateway(lambda _: Reply("It is", cut=True)) as (client, model):
        last = checked_events(client, input="Oslo?", max_output_tokens=2)[-1]
    assert (last.type, last.response.incomplete_details.reason) == ("response.incomplete", "max_output_tokens")
    assert (last.response.output_text, model.requests[0].max_tokens) == ("It is", 2)


def test_an_early_error_has_a_status_and_a_late_one_ends_the_stream():
    class Failing(Model):
        async def generate(self, request):
            if request.messages[0].text == "long":
                raise ContextOverflow("Too long.")
            yield "It is"
            raise ModelError("The model is gone.")

    with gateway(Failing()) as (client, _):
        with pytest.raises(openai.BadRequestError) as early:
            checked_events(client, input="long")
        with pytest.raises(openai.APIError, match="The model is gone"):
            checked_events(client, input="short")
        with client.responses.with_streaming_response.create(model="any", input="short", stream=True) as raw:
            *_, name, data = filter(None, raw.iter_lines())
    assert (early.value.code, early.value.param) == ("context_length_exceeded", "input")
    failed = types.ResponseFailedEvent.model_validate_json(data.removeprefix("data: "))
    assert (name, failed.response.error.message) == ("event: response.failed", "The model is gone.")


def test_filters_apply_and_the_agent_is_served():
    def script(request):
        last = request.messages[-1]
        return f"The secret is {last.text}." if last.role == "tool" else Call("calculator", {"expression": "6*7"})

    options = {"tools": ["calculator"], "on_answer": lambda text: text.replace("secret", "sum")}
    with gateway(lambda request: script(request) if request.tools else "A secret.", **options) as (client, _):
        assert client.responses.create(model="any", input="6*7?").output_text == "A sum."
        assert client.responses.create(model="agent", input="6*7?").output_text == "The sum is 42."
