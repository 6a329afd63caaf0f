import json
import re
import socket

import pytest

from surehand import Agent, Tool, UsageError, tool
from surehand.events import Text
from surehand.models import RemoteModel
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
