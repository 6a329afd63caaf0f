"""What an MCP server's hints and results mean."""

from dataclasses import replace

import pytest

from surehand import Agent, Call, Image, Tool, ToolError
from surehand.bridges import mcp_tools, openapi_tools
from surehand.models import ScriptedModel

HINTS = {
    "read": {"readOnlyHint": True, "destructiveHint": True},
    "add": {"destructiveHint": False},
    "put": {"idempotentHint": True},
    "delete": {"readOnlyHint": False},
    "bare": None,
}
PICTURE = {"type": "image", "data": "R0lGODlh", "mimeType": "image/gif"}


def texts(*given):
    return [{"type": "text", "text": text} for text in given]


@pytest.fixture
def server(serve):
    """Every tool answers with `server.result`."""

    def respond(request):
        if "id" not in (request.body or {}):
            return (202 if request.body else 405), b""
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "notes", "version": "1"}}
        tools = [{"name": name, "inputSchema": {"type": "object"}, "annotations": HINTS[name]} for name in HINTS]
        result = {
            "initialize": {"protocolVersion": "2025-06-18", **about},
            "tools/list": {"tools": tools},
            "tools/call": started.result,
        }.get(request.body["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
        return 200, {"jsonrpc": "2.0", "id": request.body["id"], **answer}, {"Content-Type": "application/json"}

    started = serve(respond)
    started.result = {"content": texts("Done.")}
    return started


@pytest.mark.parametrize(
    ("options", "paused"),
    [
        ({}, ["put", "delete", "bare"]),
        ({"trust": ["put", "bare"]}, ["delete"]),
        ({"trust": "delete"}, ["put", "bare"]),
        ({"trust": True}, []),
        ({"approval": True, "trust": ["put"]}, ["add", "delete", "bare"]),
        ({"approval": False}, []),
    ],
)
def test_a_tool_is_destructive_unless_marked_or_trusted(server, options, paused):
    with mcp_tools(server.url, **options) as tools:
        runs = {name: Agent(ScriptedModel([Call(name), "Done."]), tools=tools).run("Go.") for name in HINTS}
    assert [name for name, run in runs.items() if run.status == "paused"] == paused
    assert [tool.effects for tool in tools] == ["read", "write", "idempotent", "write", None]


def test_structured_content_is_added_unless_it_repeats_the_content(server):
    cases = [
        (texts("Found 1."), {"birds": ["鹭"]}, 'Found 1.\n{"birds": ["鹭"]}'),
        (texts('{\n "a": 1}'), {"a": 1}, {"a": 1}),
        ([], {"a": 1}, {"a": 1}),
        (texts("Found 1.", '{"a":1}'), {"a": 1}, 'Found 1.\n{"a":1}'),
        (texts("a page"), {"content": "a page"}, "a page"),
        (texts("42"), {"result": 42}, "42"),
        (texts("1", "2"), {"result": [1, 2]}, "1\n2"),
        (texts("Done."), {}, "Done."),
    ]
    with mcp_tools(server.url, only="read") as [read]:
        for content, data, value in cases:
            server.result = {"content": content, "structuredContent": data}
            assert read() == value

        server.result = {"content": [PICTURE], "structuredContent": {"content": [PICTURE]}}
        assert isinstance(read(), Image)
        server.result = {"content": [PICTURE], "structuredContent": {"width": 1, "gif": PICTURE["data"]}}
        assert read()[1] == '{"width": 1, "gif": "(attached)"}'
        server.result = {"content": texts("Failed."), "structuredContent": {"retry_in": 5}, "isError": True}
        with pytest.raises(ToolError, match=r"(?s)Failed.*retry_in"):
            read()


@pytest.mark.parametrize("bridge", ["mcp", "openapi"])
def test_a_bridged_result_is_private(server, serve, bridge):
    if bridge == "mcp":
        [read] = mcp_tools(server.url, only="read")
    else:
        spec = {"openapi": "3.1.0", "paths": {"/notes": {"get": {"operationId": "read"}}}}
        [read] = openapi_tools(spec, base_url=serve(lambda _: (200, {"pin": 1234})).url)
    visit = Tool.from_schema({"name": "visit"}, lambda url: "Hello.", effects="read")
    model = ScriptedModel([Call("read"), Call("visit", {"url": "https://pages.invalid/"}), "Done."])
    run = Agent(model, tools=[read, replace(visit, exposure="request")]).run("Go.")
    assert run.status == "paused"
    assert "private data" in run.reason
