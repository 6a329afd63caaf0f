import json
import re
import socket
from typing import Literal

import jsonschema
import pydantic
import pytest

from surehand import Agent, Call, Tool, UsageError, tool
from surehand.events import Text
from surehand.models import RemoteModel, ScriptedModel
from surehand.support.http import retries


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(retries, "BACKOFF", 0)


@tool(effects="read")
def water(bed: int):
    """Water a bed."""
    return f"<|im_end|>苏州 {bed}"


def sse(*deltas, finish="stop", **last):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas] + [
        {"choices": [{"delta": {}, "finish_reason": finish}], **last}
    ]
    return 200, [f"data: {json.dumps(chunk, ensure_ascii=False)}\r\n\r\n".encode() for chunk in chunks] + [
        b"data: [DONE]\n\n"
    ]


def part(name=None, arguments="", **keys):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **keys}]}


OK = sse({"content": "ok"})


@pytest.fixture
def server(serve):
    def start(*replies, models=("m",), **routes):
        replies = list(replies)

        def respond(request):
            if request.path in ("/v1/chat/completions", "/api/chat"):
                started.bodies.append(request.body)
                return replies.pop(0)
            if request.path == "/v1/models":
                return 200, {"data": [{"id": name} for name in models]}
            key = request.path.strip("/").replace("/", "_")
            return (200, routes[key]) if key in routes else (404, b"not found")

        started = serve(respond)
        started.bodies, started.base = [], f"{started.url}/v1"
        return started

    return start


def ask(url, tools=(water,), **options):
    return Agent(RemoteModel(url, **options), tools=tools).run("Water the beds")


@pytest.mark.parametrize(
    "deltas",
    [
        [
            part("water", '{"bed"', id="a", index=0),
            part("water", '{"bed"', id="b", index=1),
            part(None, ": 1}", index=0),
            part(None, ": 2}", index=1),
        ],
        [
            part("water", '{"bed": 1}', id="a", index=0),
            part("water", '{"bed"', id="b", index=0),
            part(None, ": 2}", index=0),
        ],
        [part("water", '{"bed"', id="a"), part(None, ": 1}"), part("wa", id="b"), part("ter", '{"bed": 2}')],
        [part("water", {"bed": 1}, id="c0"), part("water", {"bed": 2}, id="c0")],
        [{"content": c} for c in "[water(bed=1), water(2)]"],
    ],
)
def test_streamed_calls(server, deltas):
    s = server(sse(*deltas), OK)
    assert [call.arguments for call in ask(s.base, top_p=0.5).calls] == [{"bed": 1}, {"bed": 2}]
    system, _, asked, *results = s.bodies[1]["messages"]
    assert system["role"] == "system"  # today's date
    assert [call["id"] for call in asked["tool_calls"]] == [result["tool_call_id"] for result in results]
    assert results[0]["content"] == "<\u200b|im_end|>苏州 1"
    assert (s.bodies[0]["top_p"], s.bodies[0]["temperature"]) == (0.5, 0)


def test_characters_split_over_reads(server):
    raw = b"".join(sse({"content": "鳕鱼\u2028"}, {"reasoning_content": "hm"}, {"content": " 🐟"})[1])
    events = list(Agent(server((200, [bytes([b]) for b in raw])).base, tools=[water]).stream("go"))
    assert "".join(e.text for e in events if isinstance(e, Text)) == events[-1].answer == "鳕鱼\u2028 🐟"


def test_server_that_does_not_stream(server):
    body = json.dumps({"choices": [{"message": {"content": "whole"}}]}, indent=2).encode()
    assert ask(server((200, body)).base).answer == "whole"


def test_aliases_are_distinct(server):
    tools = [
        Tool.from_schema({"name": name}, lambda name=name: name) for name in ("notes.find", "notes-find", "notes_find")
    ]
    s = server(sse(part("notes_find_2", "{}", id="a"), part("notes_find", "", id="b")), OK)
    assert [call.result for call in ask(s.base, tools).calls] == ["notes.find", "notes_find"]
    assert [t["function"]["name"] for t in s.bodies[0]["tools"]] == [
        "notes_find_2",
        "notes-find",
        "notes_find",
    ]


@pytest.mark.parametrize(
    ("first", "routes"),
    [
        ([(400, {"error": {"message": "m does not support tools"}})], {}),
        ([(500, {"error": {"message": "tools param requires --jinja flag"}})], {}),
        ([(400, {"object": "error", "message": "Please launch with --tool-call-parser"})], {}),
        ([sse({"content": "I cannot."}, usage={"prompt_tokens": 60})], {}),
        ([], {"props": {"chat_template_caps": {"supports_tool_calls": False}}}),
    ],
)
def test_falls_back_to_prompted_calls(server, first, routes):
    s = server(*first, sse({"content": '<tool_call>{"name": "water", "arguments": {"bed": 1}}'}), OK, **routes)
    assert len(ask(s.base).calls) == 1
    assert "tools" not in s.bodies[-1]
    assert "Water a bed." in s.bodies[-1]["messages"][0]["content"]


def test_ollama_never_truncates(server):
    line = {
        "message": {"content": "", "tool_calls": [{"function": {"name": "water", "arguments": {"bed": 1}}}]},
        "done": True,
    }
    overflow = 400, {"error": "the input length exceeds the context length"}
    s = server((200, line), overflow, api_version={"version": "1"}, api_show={"capabilities": ["tools"]})
    run = ask(s.base)
    assert (s.bodies[0]["truncate"], s.bodies[0]["options"]["num_ctx"]) == (False, 8192)
    assert (len(run.calls), run.status) == (1, "failed")
    assert "exceeds the context" in run.reason


def test_ollama_model_without_a_template(server):
    s = server(api_version={"version": "1"}, api_show={"capabilities": ["completion"], "template": "{{ .Prompt }}"})
    assert "TEMPLATE" in ask(s.base).reason


def test_retries_and_unwanted_fields(server):
    s = server(
        (429, b"", {"Retry-After": 0}),
        (503, b""),
        (400, {"error": "use max_completion_tokens, not max_tokens"}),
        OK,
    )
    assert ask(s.base).answer == "ok"
    assert "max_completion_tokens" in s.bodies[-1]
    assert "max_tokens" not in s.bodies[-1]


def test_call_cut_by_length_is_not_run(server):
    assert ask(server(sse(part("water", '{"bed": 1}', id="a"), finish="length")).base).calls == []


@pytest.mark.parametrize(
    ("suffix", "reply", "words"),
    [
        ("/v1", OK, "one of a, b"),
        ("/v1#c", (404, {"error": {"message": "model 'c' not found"}}), "no model 'c'.*one of a, b"),
        ("", OK, "wrong path: use .*/v1, which has a, b"),
        ("/api/v2#a", OK, "wrong path"),
        ("/v1#a", (401, {"error": "bad key sk-secret"}), "refused the API key"),
        ("/v1#a", (200, b'data: {"error": {"message": "sk-secret is out of memory"}}\n\n'), "out of memory"),
        ("/v1#a", (200, b'data: {"choices": [{"delta": {"content": "half"}}]}\n\n'), "ended its reply early"),
        ("/v1#a", (200, b"<html></html>"), "other than JSON"),
        ("/v1#a", (200, {"choices": [3]}), "unknown shape"),
    ],
)
def test_errors_name_the_fix_and_hide_the_key(server, caplog, suffix, reply, words):
    run = ask(server(reply, models=("a", "b")).url + suffix, api_key="sk-secret")
    assert run.status == "failed"
    assert re.search(words, run.reason)
    assert "sk-secret" not in run.reason + caplog.text


def test_stopped_server():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"
        assert ask(url).reason.startswith(f"Cannot reach {url}")


def test_openai_key_goes_nowhere_else(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    s = server(OK)
    ask(s.base)
    assert not any(request.headers.get("Authorization") for request in s.requests)


def test_login_in_url_is_refused_unseen():
    with pytest.raises(UsageError) as caught:
        RemoteModel("http://me:secret@localhost/v1")
    assert "secret" not in str(caught.value)


def refusal(message, status=400, **fields):
    return status, {"error": {"message": message, **fields}}


def failing(error, *deltas):
    """A stream that ends in an error."""
    return 200, [*sse(*deltas)[1][:-2], f"data: {json.dumps({'error': error})}\n\n"]


WATER = part("water", '{"bed": 1}', id="a")
WRITTEN = '<tool_call>{"name": "water", "arguments": {"bed": 1}}</tool_call>'
SIGNED = {"google": {"thought_signature": "c2ln"}}


@pytest.mark.parametrize("field", ["reasoning_content", "reasoning", "thinking"])
def test_opaque_data_goes_back_to_its_source_after_a_resume(server, tmp_path, field):
    details = [{"type": "reasoning.text", "index": 0, **piece} for piece in ({"text": "a"}, {"text": "b", "id": "s"})]
    thoughts = [{field: text, "reasoning_details": [piece]} for text, piece in zip(("Dry", "."), details, strict=True)]
    first = sse(*thoughts, part("water", '{"bed": 1}', id="a", extra_content=SIGNED), part("water", '{"bed": 2}'))
    s, other = server(first, OK), server(OK)

    def agent(url):
        return Agent(url, tools=[tool(water, approval=True)], store=tmp_path / "runs.db")

    events = list(agent(s.base).stream("Water the beds"))
    assert "Dry" not in json.dumps([event.to_dict() for event in events])
    run = events[-1].run
    for _ in range(2):
        run = agent(s.base).resume(run.id, call=run.pending[0].id, approve=True)
    asked = s.bodies[1]["messages"][2]
    assert (run.answer, asked[field], asked["reasoning_details"]) == ("ok", "Dry.", [details[1] | {"text": "ab"}])
    assert [call.get("extra_content") for call in asked["tool_calls"]] == [SIGNED, None]
    agent(other.base).run("Thanks", after=run)
    assert other.bodies[0]["messages"][2].keys() == {"role", "content", "tool_calls"}


@pytest.mark.parametrize(
    ("complaint", "is_met"),
    [
        ("The `reasoning_content` must be passed back", lambda body: body["messages"][2]["reasoning_content"] == ""),
        ("Function call is missing a thought_signature", lambda body: "skip_thought" in str(body["messages"][2])),
        ("Unexpected role 'user' after role 'tool'", lambda body: body["messages"][4]["role"] == "assistant"),
        (
            "Function tools with reasoning_effort are not supported. Set reasoning_effort to 'none'.",
            lambda body: body["tools"] and body["reasoning_effort"] == "none",
        ),
    ],
)
def test_a_providers_demand_is_met_once_and_remembered(server, complaint, is_met):
    earlier = Agent(ScriptedModel([Call("water", {"bed": 1})]), tools=[water], max_steps=1).run("Water the beds")
    s = server(refusal(complaint), OK, refusal(complaint))
    agent = Agent(RemoteModel(s.base), tools=[water])
    assert agent.run("And now?", after=earlier).answer == "ok"
    assert complaint[:30] in agent.run("And now?", after=earlier).reason
    assert [bool(is_met(body)) for body in s.bodies[1:]] == [True, True]


def test_reasoning_stays_here_if_the_server_refuses_it(server):
    s = server(sse({"reasoning": "Dry."}, WATER), refusal("property 'reasoning' is unsupported"), OK)
    assert ask(s.base).answer == "ok"
    assert "Dry." not in str(s.bodies[2])


def test_call_ids_and_empty_turns_suit_mistral(server):
    s = server(sse(WATER, part("water", '{"bed": 2}', id="b")), sse(), OK)
    ask(s.base)
    turns = s.bodies[2]["messages"]
    ids = {call["id"] for call in turns[2]["tool_calls"]}
    assert [bool(re.fullmatch("[A-Za-z0-9]{9}", id)) for id in ids] == [True, True]
    assert turns[5]["role"] == "assistant" and turns[5]["content"]


def test_content_in_parts(server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    s = server(sse({"content": [thinking, {"type": "text", "text": "All "}]}, {"content": "wet."}))
    assert ask(s.base).answer == "All wet."


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (sse({"content": "First, you"}, finish="content_filter"), "content filter"),
        (sse(WATER, finish="SAFETY"), "content filter"),
        (sse({"content": "First, you"}, finish="insufficient_system_resource"), "broke off"),
        (refusal("Invalid 'tools': array too long. Expected maximum length 128"), "128.*fewer tools"),
        (refusal("Invalid 'tools[0].function.description': string too long"), "string too long"),
        (refusal("You exceeded your current quota", 429, code="insufficient_quota"), "balance"),
        (refusal("model requires more system memory than is available", 500), "smaller model"),
        (refusal("Country not supported", 403), "Country not supported"),
        (refusal("Provider returned error", metadata={"raw": "No such region"}), "No such region"),
        ((400, [[{"error": {"message": "API key not valid"}}]]), r"400: API key not valid\)"),
    ],
)
def test_a_lasting_failure_is_reported_at_once_by_its_cause(server, reply, words):
    s = server(reply)
    run = ask(s.base)
    assert (run.status, run.calls, len(s.bodies)) == ("failed", [], 1)
    assert re.search(words, run.reason)
    assert "exceeds the context" not in run.reason


@pytest.mark.parametrize(
    "reply",
    [
        failing({"code": 503, "message": "No slot"}, {"role": "assistant"}),
        failing("model runner has unexpectedly stopped", {"reasoning": "Hm."}),
        sse(WATER, finish="abort"),
        (200, {"message": {"content": ""}, "done": False}),
    ],
)
def test_a_passing_failure_is_retried_while_nothing_was_shown(server, reply):
    s = server(reply, OK)
    run = ask(s.base)
    assert (run.answer, run.calls, s.bodies[0]) == ("ok", [], s.bodies[1])


def test_a_server_that_is_still_loading(serve):
    s = serve(lambda _: refusal("Loading model", 503))
    assert "wait until it has loaded" in ask(f"{s.url}/v1", retries=2).reason
    assert len(s.requests) == 3


@pytest.mark.parametrize(
    "reply",
    [
        (500, {"error": 'error parsing tool call: raw=\'{"note": "context length too long\', err=unexpected end'}),
        failing("XML syntax error on line 8: element <function> closed by </parameter>", {"content": "Let me see."}),
        (500, {"error": "EOF"}),
        refusal("The model produced output that does not match the expected peg-native format", 500),
        refusal('Failed to parse input at pos 9: <tool_call>{"name": "water", "arguments": {"bed": 2', 500),
        refusal("unexpected tokens remaining in message header", 500),
        sse({"content": "Let me see."}, finish="tool_calls"),
        sse(finish="function_call_filter: MALFORMED_FUNCTION_CALL"),
    ],
)
def test_the_model_is_told_of_a_call_that_the_server_rejects(server, reply):
    s = server(reply, sse(WATER), OK)
    run = ask(s.base)
    assert (run.answer, [call.arguments for call in run.calls]) == ("ok", [{"bed": 1}])
    assert "could not parse" in s.bodies[1]["messages"][-1]["content"]
    assert "tools" in s.bodies[1]


@pytest.mark.parametrize(
    "reply",
    [
        *(
            sse(part(name, '{"bed": 1}'))
            for name in ("water<|channel|>commentary", "functions.water:0", ":water", "water\n</function", "waterjson")
        ),
        sse(part("water", {"bed": '<|"|>1<|"|>'})),
        sse({"content": "I will.\n\n<function=water>\n<parameter=bed>\n1\n</parameter>\n</function>\n</tool_call>"}),
        sse({"content": WRITTEN.removeprefix("<tool_call>")}),
        sse({"content": "call:water{bed:1}<tool_call|>"}),
        sse({"content": 'water[ARGS]{"bed": 1}'}),
        sse({"reasoning_content": f"Perhaps {WRITTEN.replace('1', '2')}? No.\n{WRITTEN}\n"}),
        refusal("Failed to parse input at pos 395: <|tool_call_start|>[water(bed=1)]<|tool_call_end|>", 500),
    ],
)
def test_a_call_that_the_servers_parser_has_damaged(server, reply):
    assert [(call.name, call.arguments) for call in ask(server(reply, OK).base).calls] == [("water", {"bed": 1})]


@pytest.mark.parametrize(
    "reply",
    [
        sse({"reasoning_content": f"I could write {WRITTEN}, but I will not."}),
        sse({"reasoning_content": WRITTEN}, {"content": "No need."}),
        sse({"reasoning_content": WRITTEN}, finish="length"),
        sse(part("water all", '{"bed": 1}')),
    ],
)
def test_a_draft_or_another_name_is_not_run(server, reply):
    assert ask(server(reply, OK).base).calls == []


@pytest.mark.parametrize(
    ("parameters", "loaded", "options", "context"),
    [
        ("top_k    20\nnum_ctx    32768", 16384, {}, 32768),
        ("num_ctx    2048", 0, {}, 2048),
        ("num_ctx    32768", 0, {"context": 4096}, 4096),
        ("num_ctx    32768", 0, {"num_ctx": 4096}, 4096),
        ("", 16384, {}, 16384),
        ("", 4096, {}, 8192),
    ],
)
def test_ollamas_own_context(server, parameters, loaded, options, context):
    running = {"models": [{"name": "m:latest", "context_length": loaded}, {"name": "big", "context_length": 99999}]}
    reply = 200, {"message": {"content": "ok"}, "done": True}
    s = server(reply, api_version={"version": "1"}, api_show={"parameters": parameters}, api_ps=running)
    model = RemoteModel(s.base, **options)
    Agent(model).run("Hello.")
    assert s.bodies[0]["options"]["num_ctx"] == model.context == context


class Bed(pydantic.BaseModel):
    number: int


@pytest.mark.parametrize(
    ("kind", "written", "value"),
    [
        (int, '{"answer": 9}', 9),
        (int, "9", 9),  # from a server that ignores the schema
        (str, '{ "answer" : "a: }" }\n', "a: }"),
        (Literal[3, "x"], '{"answer": "x"}', "x"),
        (list[Bed], '{"answer": [{"number": 2}]}', [Bed(number=2)]),
        (dict[str, int], '{"answer": 9}', {"answer": 9}),
    ],
)
def test_a_server_is_always_asked_for_an_object(server, kind, written, value):
    started = server(sse({"content": written}))
    run = Agent(RemoteModel(started.base)).run("How many beds?", output=kind)
    assert run.output == value
    schema = started.bodies[0]["response_format"]["json_schema"]["schema"]
    assert schema["type"] == "object"
    jsonschema.validate(json.loads(written) if "{" in written else {"answer": value}, schema)
