"""Each field of both APIs is honoured, harmless to ignore, or refused by its name."""

import json

import openai
import pytest
from gateways import function, gateway
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsStreaming

from surehand import Call
from surehand.events import Usage
from surehand.models import RemoteModel, Reply
from surehand.server.gateway import chat, responses

QUESTION = [{"role": "user", "content": "Oslo?"}]
FUNCTIONS = [function("weather"), function("time")]
TOOLS = [{"type": "function", "function": entry} for entry in FUNCTIONS]
FLAT_TOOLS = [{"type": "function", **entry} for entry in FUNCTIONS]


def script(request):
    """It calls every tool that it may."""
    if request.messages[-1].role == "tool":
        return f"It is {request.messages[-1].text}."
    calls = [Call(tool.name, {"city": "Oslo"}) for tool in request.callable]
    return calls or Reply("Hi.", usage=Usage(prompt=10, generated=2))


class Served:
    def __init__(self, client, model):
        self.client = client
        self.requests = model.requests

    def chat(self, **fields):
        return self.client.chat.completions.create(model="any", messages=QUESTION, extra_body=fields)

    def responses(self, **fields):
        return self.client.responses.create(model="any", input=QUESTION, extra_body=fields)


@pytest.fixture(scope="module")
def served():
    with gateway(script) as (client, model):
        yield Served(client, model)


@pytest.mark.parametrize(
    ("reference", "body", "rules"),
    [
        (CompletionCreateParamsStreaming, chat.Chat, chat.RULES),
        (ResponseCreateParamsStreaming, responses.Responses, responses.RULES),
    ],
)
def test_every_field_of_the_reference_is_decided_once(reference, body, rules):
    assert sorted([*body.model_fields, *rules]) == sorted([*reference.__annotations__, "top_k"])


def test_legacy_functions_make_one_call_and_read_its_result(served):
    ask = {"model": "any", "functions": FUNCTIONS}
    [choice] = served.client.chat.completions.create(**ask, messages=QUESTION).choices
    call = choice.message.function_call
    assert (call.name, json.loads(call.arguments)) == ("weather", {"city": "Oslo"})
    assert (choice.finish_reason, choice.message.tool_calls) == ("function_call", None)

    chunks = list(served.client.chat.completions.create(**ask, messages=QUESTION, stream=True))
    assert [chunk.choices[0].delta.function_call for chunk in chunks][1].to_dict() == call.to_dict()
    assert chunks[-1].choices[0].finish_reason == "function_call"

    messages = [*QUESTION, choice.message, {"role": "function", "name": "weather", "content": "cold"}]
    assert served.client.chat.completions.create(**ask, messages=messages).choices[0].message.content == "It is cold."


def chat_subset(mode):
    return {"type": "allowed_tools", "allowed_tools": {"mode": mode, "tools": [TOOLS[1]]}}


def responses_subset(mode):
    return {"type": "allowed_tools", "mode": mode, "tools": [{"type": "function", "name": "time"}]}


@pytest.mark.parametrize(
    ("for_chat", "for_responses", "allowed", "must_call"),
    [
        ("auto", "auto", {"weather", "time"}, False),
        ("none", "none", set(), False),
        ("required", "required", {"weather", "time"}, True),
        ({"type": "function", "function": {"name": "time"}}, {"type": "function", "name": "time"}, {"time"}, True),
        (chat_subset("auto"), responses_subset("auto"), {"time"}, False),
        (chat_subset("required"), responses_subset("required"), {"time"}, True),
    ],
)
def test_tool_choice(served, for_chat, for_responses, allowed, must_call):
    served.chat(tools=TOOLS, tool_choice=for_chat)
    served.responses(tools=FLAT_TOOLS, tool_choice=for_responses)
    for request in served.requests[-2:]:
        assert (request.allowed, request.must_call, len(request.tools)) == (allowed, must_call, 2)


def test_legacy_function_call(served):
    named = served.chat(functions=FUNCTIONS, function_call={"name": "time"})
    assert named.choices[0].message.function_call.name == "time"
    assert served.chat(functions=FUNCTIONS, function_call="none").choices[0].message.content == "Hi."


@pytest.mark.parametrize(
    "fields",
    [
        {"temperature": 0, "top_p": 1, "seed": -1},
        {"temperature": 2, "top_k": 0},
        {"frequency_penalty": -2, "presence_penalty": 2},
        {"logit_bias": {5: -100, 6: 100}},
    ],
)
def test_sampling_reaches_the_model(served, fields):
    served.chat(**fields)
    assert served.requests[-1].sampling == fields


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_top_p_of_zero_takes_the_likeliest_token(served, api):
    getattr(served, api)(top_p=0, temperature=1)
    assert served.requests[-1].sampling == {"temperature": 0}


def test_n_choices_have_a_seed_each_and_one_prompt(served):
    whole = ChatCompletion.model_validate(served.chat(n=3, seed=7).to_dict())
    assert [request.sampling["seed"] for request in served.requests[-3:]] == [7, 8, 9]
    options = {"n": 3, "stream_options": {"include_usage": True}}
    with served.client.chat.completions.stream(model="any", messages=QUESTION, **options) as stream:
        chunks = [ChatCompletionChunk.model_validate(e.chunk.to_dict()) for e in stream if e.type == "chunk"]
        streamed = stream.get_final_completion()
    assert [chunk for chunk in chunks if chunk.usage] == chunks[-1:]
    for completion in (whole, streamed):
        assert [(c.index, c.message.content) for c in completion.choices] == [(0, "Hi."), (1, "Hi."), (2, "Hi.")]
        assert (completion.usage.prompt_tokens, completion.usage.completion_tokens) == (10, 6)


def test_verbosity_joins_the_instructions(served):
    served.chat(verbosity="high")
    assert served.requests[-1].messages[0].text == "Answer in full detail."
    served.responses(instructions="Be kind.", text={"verbosity": "low"})
    assert served.requests[-1].messages[0].text == "Be kind.\n\nKeep your answers short."


HARMLESS = {"store": True, "user": "u", "metadata": {"a": "b"}, "service_tier": "flex", "top_logprobs": 0, "x": None}


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        ("chat", {"logprobs": False, "modalities": ["text"], "reasoning_effort": "none", "verbosity": "medium"}),
        ("chat", {"frequency_penalty": 0, "logit_bias": {}, "prediction": {"type": "content", "content": "Hi."}}),
        ("responses", {"reasoning": {"effort": "low", "summary": "auto"}, "include": ["reasoning.encrypted_content"]}),
        ("responses", {"truncation": "disabled", "background": False, "previous_response_id": None}),
    ],
)
def test_harmless_fields_change_nothing(served, api, fields):
    getattr(served, api)()
    getattr(served, api)(**HARMLESS, **fields)
    assert served.requests[-1] == served.requests[-2]


BAD_SCHEMA = {"type": "json_schema", "name": "a", "schema": {"type": 5}}
IMAGE = {"role": "user", "content": [{"type": "input_image", "file_id": "f"}]}


@pytest.mark.parametrize(
    ("api", "fields", "param"),
    [
        ("chat", {"logprobs": True}, "logprobs"),
        ("chat", {"modalities": ["text", "audio"]}, "modalities"),
        ("chat", {"audio": {"voice": "ash", "format": "wav"}}, "audio"),
        ("chat", {"web_search_options": {}}, "web_search_options"),
        ("chat", {"moderation": {"model": "m"}}, "moderation"),
        ("chat", {"reasoning_effort": "high"}, "reasoning_effort"),
        ("chat", {"min_p": 0.1}, "min_p"),
        ("chat", {"logit_bias": {"5": 101}}, "logit_bias.5"),
        ("chat", {"tools": [{"type": "custom", "custom": {"name": "sql"}}]}, "tools.0.type"),
        ("chat", {"tools": TOOLS, "tool_choice": {"type": "custom", "custom": {"name": "time"}}}, "tool_choice"),
        ("chat", {"tools": TOOLS[:1], "tool_choice": chat_subset("auto")}, "tool_choice"),
        ("chat", {"tools": TOOLS, "tool_choice": chat_subset("always")}, "tool_choice"),
        ("chat", {"tools": TOOLS, "functions": FUNCTIONS}, "functions"),
        ("chat", {"functions": FUNCTIONS, "function_call": {"name": "other"}}, "function_call"),
        ("chat", {"model": "agent", "n": 2}, "n"),
        ("chat", {"model": "agent", "functions": FUNCTIONS}, "functions"),
        ("responses", {"previous_response_id": "resp_1"}, "previous_response_id"),
        ("responses", {"conversation": "conv_1"}, "conversation"),
        ("responses", {"prompt": {"id": "p"}}, "prompt"),
        ("responses", {"background": True}, "background"),
        ("responses", {"truncation": "auto"}, "truncation"),
        ("responses", {"context_management": [{"type": "compaction"}]}, "context_management"),
        ("responses", {"top_logprobs": 2}, "top_logprobs"),
        ("responses", {"include": ["message.output_text.logprobs"]}, "include"),
        ("responses", {"reasoning": {"effort": "high"}}, "reasoning.effort"),
        ("responses", {"reasoning": "high"}, "reasoning"),
        ("responses", {"prompt_cache_options": {"prewarm": True}}, "prompt_cache_options.prewarm"),
        ("responses", {"tools": [*FLAT_TOOLS, {"type": "web_search"}]}, "tools.2.type"),
        ("responses", {"tools": [FLAT_TOOLS[0] | {"allowed_callers": ["programmatic"]}]}, "tools.0.allowed_callers"),
        ("responses", {"tools": FLAT_TOOLS, "tool_choice": {"type": "file_search"}}, "tool_choice"),
        ("responses", {"text": {"format": BAD_SCHEMA}}, "text.format"),
        ("responses", {"input": []}, "input"),
        ("responses", {"input": [IMAGE]}, "input.0"),
        ("responses", {"input": [*QUESTION, {"id": "msg_1"}]}, "input.1"),
        ("responses", {"input": [{"type": "function_call", "name": "time"}]}, "input.0"),
        ("responses", {"input": [{"type": "function_call_output", "call_id": "c", "output": "4"}]}, "input.0"),
        ("responses", {"input": [{"type": "web_search_call"}]}, "input.0"),
    ],
)
def test_the_rest_is_refused_by_name(served, api, fields, param):
    asked = len(served.requests)
    with pytest.raises(openai.BadRequestError) as caught:
        getattr(served, api)(**fields)
    assert (caught.value.param, len(served.requests)) == (param, asked)
    assert caught.value.body["message"].startswith(f"{param}: ")


def test_ollama_is_not_sent_a_bias_that_it_would_ignore(serve):
    routes = {"/api/version": {"version": "1"}, "/api/show": {"capabilities": ["tools"]}}
    ollama = serve(lambda request: (200, routes[request.path]) if request.path in routes else (404, b"not found"))
    model = RemoteModel(f"{ollama.url}/v1#m")
    with gateway(model) as (client, _), pytest.raises(openai.BadRequestError, match="logit_bias"):
        client.chat.completions.create(model="any", messages=QUESTION, logit_bias={"5": 1})
