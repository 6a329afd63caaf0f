import asyncio
import json
import subprocess
import threading

import httpx
import openai
import pytest
from conftest import DOWNLOADS
from gateways import gateway
from pydantic import BaseModel

from surehand import Agent, Call, Tool
from surehand.models import Model, ScriptedModel
from surehand.support.errors import ContextOverflow


def weather(city: str, days: int = 1):
    """Weather."""
    return {"city": city, "report": " ".join(f"Line {n} of a long report." for n in range(2000))}


TOOLS = [Tool.from_function(weather).spec]
ASK = {"model": "any", "messages": [{"role": "user", "content": "Oslo?"}]}


def test_parallel_calls_are_mended_whole_and_streamed():
    calls = [Call("weather", {"city": "Oslo", "days": "2"}), Call("weather", {"city": "苏州"})]
    with gateway(lambda _: calls) as (client, _):
        whole = client.chat.completions.create(**ASK, tools=TOOLS)
        with client.chat.completions.stream(**ASK, tools=TOOLS, stream_options={"include_usage": True}) as stream:
            streamed = stream.get_final_completion()
        single = client.chat.completions.create(**ASK, tools=TOOLS, parallel_tool_calls=False)
    for completion in (whole, streamed):
        made = [json.loads(call.function.arguments) for call in completion.choices[0].message.tool_calls]
        assert made == [{"city": "Oslo", "days": 2}, {"city": "苏州"}]
        assert (completion.choices[0].finish_reason, completion.usage.completion_tokens) == ("tool_calls", 2)
    assert len(single.choices[0].message.tool_calls) == 1


def test_bad_calls_are_retried_and_tool_choice_holds():
    named = {"type": "function", "function": {"name": "weather"}}
    with gateway(["Sunny, I guess.", Call("weather"), Call("weather", {"city": "Oslo"}), "Hi."]) as (client, model):
        message = client.chat.completions.create(**ASK, tools=TOOLS, tool_choice=named, seed=3).choices[0].message
        client.chat.completions.create(**ASK, tools=TOOLS, tool_choice="none")
    assert (message.content, message.tool_calls[0].function.arguments) == (None, '{"city": "Oslo"}')
    assert model.requests[0].must_call and model.requests[0].sampling == {"seed": 3} and not model.requests[3].callable


def test_response_format_and_stop():
    class Report(BaseModel):
        degrees: int

    with gateway(['{"degrees": "warm"}', '{"degrees": 4}', "one two EN D three END four"]) as (client, _):
        assert client.chat.completions.parse(**ASK, response_format=Report).choices[0].message.parsed.degrees == 4
        chunks = client.chat.completions.create(**ASK, stop=["e END"], stream=True)
        assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "one two EN D thre"


def test_an_agent_and_the_gateway_ask_the_model_alike(tmp_path):
    def script(request):
        return "Cold." if request.messages[-1].role == "tool" else Call("weather", {"city": "Oslo"})

    own = ScriptedModel(script)
    agent = Agent(own, tools=[weather], instructions="Be brief.", store=tmp_path / "runs.db")
    stored = agent.store.load(agent.run("Oslo?").id)
    messages = [{"role": "system", "content": "Be brief."}, *stored.to_openai()[:3]]
    messages[-1]["content"] = json.dumps(weather("Oslo"))  # a client sends the whole result
    with gateway(script) as (client, served):
        for count in (2, 4):
            client.chat.completions.create(model="any", messages=messages[:count], tools=TOOLS)
    for ours, theirs in zip(own.requests, served.requests, strict=True):
        assert (ours.messages, ours.allowed, ours.max_tokens) == (theirs.messages, theirs.allowed, theirs.max_tokens)
        assert [tool.spec for tool in ours.tools] == [tool.spec for tool in theirs.tools]


def test_an_agent_takes_a_requests_sampling_and_limit():
    with gateway(["Hello."]) as (client, model):
        client.chat.completions.create(**ASK | {"model": "agent"}, temperature=0.5, max_tokens=20)
    assert (model.requests[0].sampling, model.requests[0].max_tokens) == ({"temperature": 0.5}, 20)


def test_an_agent_is_served_as_a_model():
    with gateway([Call("calculator", {"expression": "6*7"}), "42."], tools=["calculator"]) as (client, model):
        names = [entry.id for entry in client.models.list()]
        assert client.chat.completions.create(**ASK | {"model": names[-1]}).choices[0].message.content == "42."
    assert len(names) == 2 and model.requests[1].messages[-1].text == "42"


@pytest.mark.parametrize("stream", [False, True])
def test_errors_have_openais_shape(stream):
    def overflow(_):
        raise ContextOverflow("Too long.")

    bad = [
        {"messages": []},
        {"messages": [{"role": "tool", "content": "a"}]},
        {"tools": [{"type": "function", "function": {"name": "f", "parameters": 5}}]},
        {"tool_choice": "required"},
        {"response_format": {"type": "json_schema", "json_schema": {"schema": {"type": 5}}}},
        {"n": 0},
    ]
    with gateway(overflow) as (client, model):
        for change in [*bad, {}]:
            with pytest.raises(openai.BadRequestError) as caught:
                client.chat.completions.create(**ASK | change, stream=stream)
    assert caught.value.code == "context_length_exceeded" and len(model.requests) == 1


@pytest.mark.parametrize("stream", [False, True])
def test_a_client_that_hangs_up_frees_the_model(stream):
    freed = threading.Event()

    class Slow(Model):
        async def generate(self, request):
            try:
                yield "One "
                await asyncio.Future()
            finally:
                freed.set()

    with gateway(Slow()) as (client, _):
        with pytest.raises(httpx.ReadTimeout):
            httpx.post(f"{client.base_url}chat/completions", json=ASK | {"stream": stream}, timeout=1, trust_env=False)
        assert freed.wait(10)


JAVASCRIPT = """
const OpenAI = require("openai");
const parameters = JSON.parse(process.argv[2]);
const weather = { name: "weather", parameters, parse: JSON.parse, function: (a) => a.city };
new OpenAI({ baseURL: process.argv[1], apiKey: "none" }).chat.completions
  .runTools({ model: "any", stream: true, messages: [{ role: "user", content: "Oslo?" }],
              tools: [{ type: "function", function: weather }] })
  .finalContent().then(console.log);
"""


def test_the_javascript_client_runs_its_tool_loop():
    folder = DOWNLOADS / "openai-js-7.79.0"
    if not (folder / "node_modules" / "openai").exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, "openai@7.79.0"], check=True)

    def script(request):
        last = request.messages[-1]
        return f"Cold in {last.text}." if last.role == "tool" else Call("weather", {"city": "Oslo"})

    with gateway(script) as (client, _):
        command = ["node", "-e", JAVASCRIPT, str(client.base_url), json.dumps(TOOLS[0]["function"]["parameters"])]
        assert subprocess.check_output(command, cwd=folder, text=True, timeout=60) == "Cold in Oslo.\n"


def test_tools_listed_in_the_prompt_are_lifted():
    listing = f"Be brief.\n\n# Tools\n\n<tools>\n{json.dumps(TOOLS[0])}\n</tools>\n\nWrite <tool_call></tool_call>"
    messages = [{"role": "system", "content": listing}, *ASK["messages"]]
    with gateway([Call("weather", {"city": "Oslo"}), "Cold."]) as (client, model):
        text = client.chat.completions.create(model="any", messages=messages).choices[0].message.content
        messages += [
            {"role": "assistant", "content": text},
            {"role": "user", "content": "<tool_response>\n4\n</tool_response>"},
        ]
        client.chat.completions.create(model="any", messages=messages)
    assert text == '<tool_call>\n{"name": "weather", "arguments": {"city": "Oslo"}}\n</tool_call>'
    first, *_, result = model.requests[1].messages
    assert (first.text, result.calls[0].result, model.requests[1].tools[0].name) == ("Be brief.", 4, "weather")
