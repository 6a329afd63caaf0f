import inspect
import io
import json
import sys
import traceback

import pytest
from conftest import DATA

from surehand import Agent, Call, UsageError
from surehand.agent import file
from surehand.agent.file_schema import AgentFile
from surehand.cli import main
from surehand.models import ScriptedModel

TOOLS = 'def seats(train: str):\n    """Free seats."""\n    return 12\n'


@pytest.fixture
def write(tmp_path):
    def write(text, encoding="utf-8"):
        (folder := tmp_path / "desk").mkdir(exist_ok=True)
        (folder / "tools.py").write_text(TOOLS)
        (folder / "agent.toml").write_bytes(text.encode(encoding))
        return folder / "agent.toml"

    return write


def test_an_adapter_lies_beside_the_file_or_is_none(write):
    path = write('[model]\nname = "granite-350m"\nadapter = "own.gguf"')
    path.with_name("own.gguf").touch()
    assert Agent.from_file(path).model.adapter == str(path.with_name("own.gguf"))
    assert Agent.from_file(write('[model]\nname = "granite-350m"\nadapter = "none"')).model.adapter is None


def test_everything_in_one_file(write, serve, monkeypatch):
    api = serve(lambda request: (200, {"ok": True}))
    monkeypatch.setenv("SHOP_KEY", "tok-123456")
    path = write(f"""
        instructions = "Keep ${{SHOP_KEY}} as it is."
        memory = "summary"
        max_steps = 4
        store = "runs.db"
        tools = ["calculator", "tools.py", {{ name = "phone_location", region = "GB", approval = true }}]

        [mcp.notes]
        command = '{sys.executable}'
        args = ["-S", "server.py"]
        env = {{ NOTES_FOLDER = "${{NO_SUCH_VARIABLE:-inbox}}" }}
        only = ["environment"]
        trust = ["environment"]

        [openapi.shop]
        spec = "shop.json"
        base_url = "{api.url}"
        key = "${{SHOP_KEY}}"
    """)
    path.with_name("server.py").write_bytes((DATA / "mcp_server.py").read_bytes())
    path.with_name("shop.json").write_text(json.dumps({"openapi": "3.1.0", "paths": {"/stock": {"get": {}}}}))
    model = ScriptedModel([[Call("seats", {"train": "G1"}), Call("environment"), Call("get_stock")], "Done."])
    agent = Agent.from_file(path, model=model)
    run = agent.run("Go.")
    assert [call.result for call in run.calls] == [12, "unset inbox unset", {"ok": True}]
    assert api.requests[0].headers["Authorization"] == "Bearer tok-123456"
    assert [tool.name for tool in agent.tools if tool.approval] == ["phone_location"]
    assert (agent.instructions, agent.memory, agent.max_steps) == ("Keep ${SHOP_KEY} as it is.", "summary", 4)
    assert path.with_name("runs.db").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_as_windows_saves_it(write, encoding):
    path = write('instructions = """\r\n用中文\r\n回答"""\r\n[tools."tools.py"]\r\ntimeout = 3\r\n', encoding)
    agent = Agent.from_file(path, model=ScriptedModel([]))
    assert (agent.instructions, agent.tools[0].timeout) == ("用中文\n回答", 3)


def test_a_model_file_is_found_beside_it(write):
    path = write('model = "small.gguf"\nescalate = "owner/name"')
    path.with_name("small.gguf").touch()
    assert file.read_agent_file(path) == {
        "model": str(path.with_name("small.gguf")),
        "escalate": "owner/name",
        "tools": [],
    }


def test_every_plain_option_of_agent_has_a_key():
    only_in_python = {"output", "handoffs", "on_question", "on_answer", "on_event"}
    assert inspect.signature(Agent).parameters.keys() - only_in_python == AgentFile.model_fields.keys() - {
        "mcp",
        "mcp_config",
        "openapi",
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('instruction = "x"', "unknown key 'instruction'. Did you mean 'instructions'"),
        ('[mcp.a]\ncomand = "x"', "unknown key 'mcp.a.comand'. Did you mean 'command'"),
        ('[openapi.a]\nbaseurl = "x"', "unknown key 'openapi.a.baseurl'. Did you mean 'base_url'"),
        ("[model]\ntemprature = 1", "'model.temprature'. Did you mean 'temperature'"),
        ('tools = ["calculater"]', "Did you mean 'calculator'"),
        ('[tools.phone_location]\nregoin = "GB"', "no option 'regoin'. Did you mean 'region'"),
        ('strategy = "reakt"', "Did you mean 'react'"),
        ('[mcp.a]\ncommand = "x"\nmax_steps = 3', "Move 'max_steps' above"),
        ('[mcp]\ncommand = "x"', r"\[mcp.NAME\]"),
        ('max_steps = "3"', "'max_steps' must be a whole number, not text"),
        ('[tools.calculator]\napproval = "no"', "must be true or false"),
        ("", "is empty"),
        ("name = “desk”", "special space or quotation mark"),
        ("tools = [3]", "each of 'tools'"),
        ('store = "${NO_SUCH_VARIABLE}"', "variable NO_SUCH_VARIABLE"),
        ('\nstore = "C:\\Users\\runs.db"', "line 2.*single quotes"),
    ],
)
def test_mistakes_are_named(write, text, message):
    with pytest.raises(UsageError, match=f"agent.toml: .*{message}"):
        Agent.from_file(write(text))


@pytest.mark.parametrize("key", ["max_steps", "api_key", "strategy", "tools", "mcp.a", "model.seed", "openapi.a.query"])
def test_no_error_quotes_a_value(write, key):
    path = write(f'{key} = "tok-123456"')
    with pytest.raises(UsageError) as caught:
        file.read_agent_file(path)
    assert "tok-123456" not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize("command", ["run", "chat", "eval"])
def test_commands_take_it(command, write, serve, tmp_path, monkeypatch, capsys):
    def respond(request):
        if request.path != "/v1/chat/completions":
            return (200, {"data": [{"id": "m"}]}) if request.path == "/v1/models" else (404, b"")
        called = any(message["role"] == "assistant" for message in request.body["messages"])
        return 200, {"choices": [{"message": {"content": "There are 12." if called else 'seats("G1")'}}]}

    server = serve(respond)
    monkeypatch.setenv("LLM_KEY", "tok-123456")
    monkeypatch.setattr(sys, "stdin", io.StringIO("Seats on G1?\n"))
    monkeypatch.chdir(tmp_path)
    model = f'[model]\nname = "{server.url}/v1"\napi_key = "${{LLM_KEY}}"\ntemperature = 0.5'
    path = write(f'instructions = "Be brief."\ntools = ["tools.py"]\n{model}')
    (tmp_path / "cases.jsonl").write_text(json.dumps({"id": "seats", "ask": "Seats on G1?", "answer": ["12"]}))
    words = {"run": ["Seats on G1?"], "chat": [], "eval": ["cases.jsonl", "--fail-under", "100"]}[command]
    assert main([command, *words, "--agent", str(path)]) == 0
    assert ("100" if command == "eval" else "There are 12.") in capsys.readouterr().out
    last = server.requests[-1]
    assert (last.headers["Authorization"], last.body["temperature"]) == ("Bearer tok-123456", 0.5)
    assert "Be brief." in last.body["messages"][0]["content"]
