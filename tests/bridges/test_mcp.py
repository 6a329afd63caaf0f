import asyncio
import base64
import gc
import json
import logging
import runpy
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
import uvicorn
from conftest import DATA, DOWNLOADS
from mcp import Client, StdioServerParameters

from surehand import Agent, Audio, Call, Image, ToolError, UsageError, load_tool
from surehand.bridges import mcp_connection, mcp_tools
from surehand.bridges.mcp_server import build_server
from surehand.cli import main
from surehand.models import ScriptedModel

NOTES = [sys.executable, "-S", str(DATA / "mcp_server.py")]
FILESYSTEM = "@modelcontextprotocol/server-filesystem@2026.8.31"


def named(tools):
    return {tool.name: tool for tool in tools}


def family(tools):
    return [psutil.Process(int(pid)) for pid in named(tools)["pids"]().split()]


def survivors(processes, patience=20):
    def alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + patience
    while (left := list(filter(alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.02)
    return left


@pytest.fixture
def notes():
    with mcp_tools(NOTES, trust=True) as tools:
        yield tools


def test_reference_filesystem_server_through_npx(tmp_path):
    folder = DOWNLOADS / FILESYSTEM.rpartition("/")[2]
    if not (folder / "node_modules" / ".package-lock.json").exists():
        install = ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", FILESYSTEM]
        subprocess.run([shutil.which("npm") or "npm", *install], check=True, timeout=300)
    note, before = tmp_path / "鳕鱼.txt", set(psutil.Process().children(recursive=True))
    entry = {"command": "npx", "args": ["--offline", "mcp-server-filesystem", str(tmp_path)], "cwd": str(folder)}
    with mcp_tools({"mcpServers": {"files": entry}}) as tools:
        started = set(psutil.Process().children(recursive=True)) - before
        assert named(tools)["read_text_file"].effects == "read"
        script = [
            Call("write_file", {"path": str(note), "content": "完成 🐟"}),
            Call("read_text_file", {"path": str(note)}),
            Call("read_text_file", {"path": str(tmp_path / "absent.txt")}),
            "Done.",
        ]
        agent = Agent(ScriptedModel(script), tools=[tools])
        run = agent.run("Write it.")
        assert (run.status, note.exists()) == ("paused", False)
        _, read, absent = agent.resume(run, approve=True).calls
        assert read.result == note.read_text("utf-8") == "完成 🐟"
        assert "ENOENT" in absent.error
    assert len(started) >= 3
    assert not survivors(started)


def test_names_and_results(notes):
    tools, names = named(notes), ["notes.find", "notes-find", "notes_find"]
    assert [tools[name](text="苏州") for name in names] == [f"{name} 苏州" for name in names]
    script = [[Call(name) for name in ("empty", "data", "picture", "refuse")], "Done."]
    run = Agent(ScriptedModel(script), tools=notes).run("Go.")
    empty, data, _, refused = run.calls
    assert (empty.result, empty.error, data.result, refused.error) == (None, None, {"seats": 2}, "refuse None")
    assert [(type(file), file.path.read_bytes()) for file in run.files] == [(Image, b"GIF89a"), (Audio, b"RIFF")]


def test_a_server_that_dies_is_an_error_then_restarts(notes):
    first = family(notes)
    run = Agent(ScriptedModel([Call("die"), Call("notes.find", {"text": "a"}), "Done."]), tools=notes).run("Go.")
    assert "stopped" in run.calls[0].error
    assert run.calls[1].result == "notes.find a"
    assert not survivors(first)


def test_a_server_that_died_between_calls_restarts(notes):
    first = family(notes)
    first[1].kill()
    assert not survivors(first)
    time.sleep(0.3)  # a call at the very moment of death may fail
    assert named(notes)["data"]() == {"seats": 2}


def test_a_server_that_hangs_is_an_error_then_restarts(notes):
    first = family(notes)
    run = Agent(ScriptedModel([Call("hang"), "No luck."]), tools=notes, tool_timeout=0.5).run("Go.")
    assert run.calls[0].error.startswith("Timed out")
    assert not survivors(first)
    assert named(notes)["data"]() == {"seats": 2}


def test_a_server_ends_with_its_last_tool():
    tools = mcp_tools(NOTES)
    processes = family(tools)
    del tools
    gc.collect()
    assert not survivors(processes)


def test_a_stuck_server_ends_when_its_program_is_killed():
    program = f"""
from surehand.bridges import mcp_tools
import os, threading
pids, hang = mcp_tools({NOTES!r}, only=["pids", "hang"])
print(pids(), flush=True)
input()
threading.Timer(0.3, os._exit, [1]).start()
hang()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=-1, stdout=-1) as child:
        processes = [psutil.Process(int(pid)) for pid in child.stdout.readline().split()]
        child.communicate(b"\n")
    assert len(processes) == 3
    assert not survivors(processes)


def test_a_server_that_never_starts(monkeypatch):
    monkeypatch.setattr(mcp_connection, "START_SECONDS", 0.5)
    before = set(psutil.Process().children(recursive=True))
    with pytest.raises(UsageError, match="did not start in"):
        mcp_tools([sys.executable, "-S", "-c", "import sys; sys.stdin.read()"])
    assert not survivors(set(psutil.Process().children(recursive=True)) - before)


def test_config_file_with_two_servers_and_secrets(tmp_path, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "tok-123456")
    monkeypatch.setenv("OTHER_KEY", "not for the server")
    entry = {"command": NOTES[0], "args": NOTES[1:], "env": {"NOTES_TOKEN": "${MY_TOKEN}", "NOTES_FOLDER": "archive"}}
    servers = {"home": entry, "work": entry | {"autoApprove": []}, "off": {"command": "absent", "disabled": True}}
    (tmp_path / "my config.json").write_text(json.dumps({"mcpServers": servers}), "utf-16")
    with mcp_tools(str(tmp_path / "my config.json"), only=["work_environment"], approval=True) as [tool]:
        assert (tool(), tool.approval) == ("[hidden] archive unset", True)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("no-such-program --flag", {}, "no program 'no-such-program'"),
        ("absent.json", {}, "Cannot read"),
        ({"mcpServers": {}}, {}, "names no server"),
        ({"a": {"comand": "x", "args": ["node"]}}, {}, "needs a 'command' or a 'url'"),
        ({"a": {"command": "x", "args": "y"}}, {}, "'args' cannot be a str"),
        ({"a": {"command": "${NO_SUCH_VARIABLE}"}}, {}, "variable NO_SUCH_VARIABLE"),
        ([sys.executable, "-S", "-c", "raise SystemExit('no database')"], {}, "(?s)did not start.*no database"),
        (NOTES, {"only": ["pictur"]}, "Did you mean 'picture'"),
        (NOTES, {"trust": ["pictur"]}, "Did you mean 'picture'"),
    ],
)
def test_bad_servers(source, options, message):
    with pytest.raises(UsageError, match=message):
        mcp_tools(source, **options)


def test_http_failures_keep_the_key(serve, caplog):
    caplog.set_level(logging.DEBUG)
    reply, mode = runpy.run_path(NOTES[-1])["reply"], ["refuse"]
    done = threading.Event()

    def respond(request):
        if mode == ["refuse"]:
            return 401, b""
        if mode == ["forget"]:
            mode[:] = ["work"]
            return 404, b""
        if mode == ["hang"]:
            done.wait(60)
        if "id" not in (request.body or {}):
            return (202 if request.body else 405), b""
        body = {"jsonrpc": "2.0", "id": request.body["id"], **reply(request.body)}
        return 200, body, {"Content-Type": "application/json", "Mcp-Session-Id": "1"}

    url = f"{serve(respond).url}/mcp?key=tok-123456"
    with pytest.raises(UsageError, match="HTTP 401") as refused:
        mcp_tools(url)
    mode[:] = ["work"]
    with mcp_tools(url, only="data", timeout=2) as [data]:
        mode[:] = ["hang"]
        with pytest.raises(ToolError, match="Timed out after 2 s"):
            data()
        mode[:] = ["work"]
        done.set()
        assert data() == {"seats": 2}
        mode[:] = ["forget"]
        assert data() == {"seats": 2}
    assert "tok-123456" not in caplog.text + str(refused.value)


def test_both_halves_over_streamable_http():
    calculator, keys = load_tool("calculator"), []

    async def call_tool(context, call, files):
        keys.append(context.request.headers["authorization"])
        return replace(call, result=calculator(**call.arguments))

    app = build_server(lambda _: [calculator], call_tool).streamable_http_app()
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            [tool] = mcp_tools(url, headers={"Authorization": "Bearer abc"})
            assert (tool(expression="6 * 7"), tool.effects, keys) == ("42", "read", ["Bearer abc"])
        finally:
            server.should_exit = True
            thread.join()
    with pytest.raises(ToolError, match="The MCP server"):
        tool(expression="1")


SERVED = """
import os
from surehand import Context, File, tool

print("noise on loading")

@tool(effects="read")
def count(text: str, context: Context):
    print("noise")
    os.system("echo child noise")
    context.state["calls"] = context.state.get("calls", 0) + 1
    return {"text": text, "calls": context.state["calls"]}

@tool
def shout(note: File):
    return File(note.path.read_bytes().upper(), name="loud.txt")

@tool(approval=True)
def send():
    return "sent"
"""


def serving(tmp_path, *flags):
    (tmp_path / "tools.py").write_text(SERVED)
    words = ["-m", "surehand", "mcp", *flags]
    return Client(
        StdioServerParameters(
            command=sys.executable,
            args=words,
            cwd=tmp_path,
            env={"PYTHONIOENCODING": "gbk", "SUREHAND_HOME": str(tmp_path)},
        )
    )


def test_official_client_calls_ours(tmp_path):
    async def talk():
        async with serving(tmp_path, "--tools", "calculator,tools.py") as client:
            listed = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
            assert listed == {"calculator": True, "count": True, "shout": False}
            assert (await client.call_tool("calculator", {"expression": "6 * 7"})).content[0].text == "42"
            await client.call_tool("count", {"text": ""})
            assert (await client.call_tool("count", {"text": "鱼🐟"})).structured_content == {
                "text": "鱼🐟",
                "calls": 2,
            }
            handle, loud = (await client.call_tool("shout", {"note": "data:text/plain;base64,aGk="})).content
            assert base64.b64decode(loud.resource.blob) == b"HI"
            assert not (await client.call_tool("shout", {"note": handle.text})).is_error
            for name, arguments in [("send", {}), ("count", {}), ("shout", {"note": str(tmp_path / "tools.py")})]:
                assert (await client.call_tool(name, arguments)).is_error

    asyncio.run(talk())


def test_yes_serves_what_needs_approval(tmp_path):
    (tmp_path / "agent.toml").write_text('tools = ["tools.py"]')

    async def talk():
        async with serving(tmp_path, "--agent", "agent.toml", "--yes") as client:
            return await client.call_tool("send")

    assert asyncio.run(talk()).content[0].text == "sent"


def test_nothing_to_serve(capsys):
    assert main(["mcp"]) == 2
    assert "--tools" in capsys.readouterr().err
