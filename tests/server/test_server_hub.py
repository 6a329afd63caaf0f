"""Tokens, files and the tool hub."""

import asyncio
import json
import socket
import sys
from contextlib import ExitStack

import httpx2
import mcp
import pytest
from mcp.client.streamable_http import streamable_http_client
from serving import Client, obey, refusal, serving

from surehand import Agent, Context, File, Image, ToolError, UsageError, tool
from surehand.cli import main
from surehand.models import ScriptedModel
from surehand.server import Limits, create_app, hub_tools
from surehand.store import Store
from surehand.store.tokens import Tokens

PNG = b"\x89PNG\r\n\x1a\n" + bytes(24)


@tool(effects="read")
def extend(image: Image):
    return {"longer": Image(image.path.read_bytes() + b"!", name="longer.png")}


@tool(effects="read")
def whoami(context: Context):
    return context.user


@tool(approval=True)
def send(to: str):
    return f"sent to {to}"


@pytest.fixture
def tokens(own_home):
    return Tokens(Store(own_home / "runs.db"))


@pytest.fixture
def start():
    agent = Agent(ScriptedModel(obey), tools=["calculator", extend, whoami, send])
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(serving(create_app(agent, **options)))


def upload(client, name="a.png", content=PNG):
    response = client.post("/api/files", files={"file": (name, content)})
    assert response.status_code == 201, response.text
    return response.json()


def call(client, name, approve=False, **arguments):
    return client.post(f"/api/tools/{name}", json={"arguments": arguments, "approve": approve})


def test_other_sites_cannot_drive_the_server(start, tokens):
    client = start()
    port = client.base_url.port
    for headers in ({"Host": f"localhost:{port}"}, {"Host": f"[::1]:{port}"}, {"Origin": client.url}):
        assert client.post("/chat", data={"message": "a"}, headers=headers).status_code == 200
    for origin in ("http://site.example", "null", "http://127.0.0.1", f"http://127.0.0.1.example:{port}"):
        refusal(client.post("/chat", data={"message": "a"}, headers={"Origin": origin}), 403)
    rebound = {"Host": f"site.example:{port}", "Origin": f"http://site.example:{port}"}
    assert "--allow-host" in refusal(client.get("/api/conversations", headers=rebound), 403)
    refusal(client.get("/api/config", headers={"X-Forwarded-For": "192.0.2.1"}), 401)
    assert client.get("/api/config", headers={"Authorization": "Bearer sk-anything"}).status_code == 200
    named = start(hosts=["site.example"])
    refusal(named.get("/api/config", headers=rebound), 401)
    assert Client(named.url, tokens.create("li")).get("/api/config", headers=rebound).status_code == 200


def test_tokens_are_hashed_and_revoked_at_once(start, own_home, capsys):
    anybody = start()
    assert main(["tokens", "create", "li", "--tools", "calculator"]) == 0
    secret = capsys.readouterr().out.strip()
    assert not any(secret[-32:].encode() in path.read_bytes() for path in own_home.glob("runs.db*"))
    for path in ("/api/config", "/metrics", "/v1/models", "/mcp"):
        refusal(anybody.get(path), 401)
    assert anybody.get("/").status_code == anybody.get("/health").status_code == 200
    li = Client(anybody.url, secret)
    assert li.get("/api/config").json()["user"] == "li"
    assert main(["tokens", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["tools"] == ["calculator"]
    assert main(["tokens", "create", "li"]) and main(["tokens", "revoke", "wu"]) and main(["tokens", "create"])
    assert main(["tokens", "revoke", "li"]) == 0
    refusal(li.get("/api/config"), 401)
    refusal(anybody.get("/api/config"), 401)


def test_the_command_refuses_a_public_address_without_a_token_and_a_taken_port(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        assert main(["serve", "--host", "0.0.0.0", "--port", port])
        assert "surehand tokens create" in capsys.readouterr().err
        assert main(["serve", "--port", port])
        assert "another --host or --port" in capsys.readouterr().err


def test_a_browser_keeps_its_token_in_a_cookie(start, tokens):
    secret, browser = tokens.create("li"), start()
    refusal(browser.post("/api/session", json={"token": secret + "0"}), 401)
    cookie = browser.post("/api/session", json={"token": secret}).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    url = upload(browser, "blob")["url"]
    assert browser.get(url).headers["Content-Type"] == "image/png"
    browser.delete("/api/session")
    refusal(browser.get(url), 401)


def test_a_token_sees_only_its_own(start, tokens):
    url = start().url
    li, wu = Client(url, tokens.create("li")), Client(url, tokens.create("wu"))
    file = upload(li)
    run = li.ask('whoami {}; send {"to": "a"}', files=[file["id"]])
    assert run["calls"][0]["result"] == "li"
    path = f"/api/runs/{run['id']}"
    for response in (
        *map(wu.get, [path, f"{path}/events", f"/api/conversations/{run['id']}", file["url"]]),
        *(wu.post(f"{path}/{action}") for action in ("stop", "resume", "retry")),
        wu.get(run["attachments"][0]["url"]),
        wu.decide(run, approve=True),
        wu.put(f"{path}/mark", json={"mark": "bad"}),
        wu.delete(f"/api/conversations/{run['id']}"),
        wu.delete(file["url"]),
        wu.post("/api/runs", json={"question": "a", "after": run["id"]}),
        wu.post("/api/runs", json={"question": "a", "files": [file["id"]]}),
        call(wu, "extend", image=file["id"]),
    ):
        refusal(response, 404)
    assert (wu.get("/api/conversations").json(), li.get(path).json()) == ([], run)


def test_a_token_has_its_tools_and_its_rate(start, tokens):
    url = start().url
    paused = Client(url, tokens.create("li")).ask('send {"to": "a"}')
    tokens.revoke("li")
    li = Client(url, tokens.create("li", tools=["calculator"], rate=4))
    assert [tool["name"] for tool in li.get("/api/config").json()["tools"]] == ["calculator"]
    refusal(li.decide(paused, approve=True), 403)
    refusal(call(li, "whoami"), 403)
    refusal(li.post("/api/runs", json={"question": "a", "tools": ["whoami"]}), 403)
    assert "no tool named 'whoami'" in li.ask("whoami {}")["answer"]
    assert "4 requests a minute" in refusal(response := call(li, "calculator", expression="1"), 429)
    assert 0 < int(response.headers["Retry-After"]) <= 15
    assert li.post(f"/api/runs/{paused['id']}/stop").status_code == 200
    assert call(Client(url, tokens.create("wu")), "whoami").json()["result"] == "wu"


def test_bodies_and_uploads_have_limits(start, own_home):
    client = start(limits=Limits(body_bytes=1000, upload_bytes=5000))
    assert "1,000 bytes" in refusal(client.post("/chat", data={"message": "a" * 1000}), 413)
    refusal(client.post("/api/runs", content=iter([b" " * 600] * 2), headers={"Content-Type": "application/json"}), 413)
    for size in (5001, 50_000):
        assert "5,000 bytes" in refusal(client.post("/api/files", files={"file": ("a.txt", bytes(size))}), 413)
    assert client.delete(upload(client, "a.txt", bytes(5000))["url"]).status_code == 204
    assert list((own_home / "files" / "uploads").iterdir()) == []
    assert sys.platform == "win32" or (own_home / "files" / "uploads").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("name", ["a.html", "a.svg", "a.js", "a.pdf", "../../报告.XHTML", "a"])
def test_an_uploaded_page_cannot_run(start, own_home, name):
    client, content = start(), b"<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>"
    file = upload(client, name, content)
    response = client.get(file["url"])
    assert (response.content, response.headers["Content-Type"]) == (content, "application/octet-stream")
    assert response.headers["Content-Disposition"].startswith("attachment")
    assert "sandbox" in response.headers["Content-Security-Policy"]
    assert file["name"] == name.rpartition("/")[2]
    assert len(list((own_home / "files" / "uploads").iterdir())) == 1


def test_files_go_through_a_run_without_their_paths(start, own_home):
    client = start()
    file = upload(client, "blob")
    run = client.ask(question := f'extend {{"image": "{file["handle"]}"}}', files=[file["id"]])
    assert (run["question"], client.get(run["attachments"][0]["url"]).content) == (question, PNG)
    response = client.get(run["files"][0]["url"])
    assert (response.content, response.headers["Content-Type"]) == (PNG + b"!", "image/png")
    assert str(own_home) not in client.get(f"/api/conversations/{run['id']}").text + str(client.events(run["id"]))


def test_a_tool_alone(start, tmp_path):
    client = start()
    assert call(client, "calculator", expression="6*7").json()["text"] == "42"
    assert "zero" in call(client, "calculator", expression="1/0").json()["error"]
    assert "expression" in refusal(call(client, "calculator"), 400)
    assert "Did you mean 'calculator'" in refusal(call(client, "calculater"), 400)
    refusal(call(client, "send", to="a"), 409)
    assert call(client, "send", True, to="a").json()["result"] == "sent to a"
    made = call(client, "extend", image=upload(client)["id"]).json()["files"][0]
    assert client.get(call(client, "extend", image=made["id"]).json()["files"][0]["url"]).content == PNG + b"!!"
    (private := tmp_path / "private.png").write_bytes(PNG)
    for place in (str(private), client.url + made["url"]):
        refusal(call(client, "extend", image=place), 404)


def test_the_python_client_gives_tools_for_an_agent(start, tokens, own_home):
    url = start().url
    tools = {tool.name: tool for tool in hub_tools(url, tokens.create("li", tools=["calculator", "extend", "send"]))}
    assert (list(tools), tools["calculator"]("6*7")) == (["calculator", "extend", "send"], 42)
    with pytest.raises(ToolError, match="zero"):
        tools["calculator"](expression="1/0")
    agent, image = Agent(ScriptedModel(obey), tools=tools.values()), Image(PNG, name="a.png")
    run = agent.run(f'extend {{"image": "{image}"}}; send {{"to": "Wu"}}', files=[image])
    assert (run.status, [File(file).path.read_bytes() for file in run.files]) == ("paused", [PNG + b"!"])
    assert agent.resume(run, approve=True).answer.endswith("sent to Wu")
    assert list((own_home / "files" / "uploads").iterdir()) == []
    with pytest.raises(UsageError, match="needs a token"):
        hub_tools(url)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_offers_a_tokens_tools(start, tokens, mode):
    url, secret = start().url, tokens.create("li", tools=["whoami", "send"])

    async def use():
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {secret}"}, trust_env=False) as http,
            mcp.Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
        ):
            assert [tool.name for tool in (await client.list_tools()).tools] == ["whoami"]
            assert (await client.call_tool("whoami", {})).content[0].text == "li"
            assert (await client.call_tool("calculator", {"expression": "1"})).is_error
            assert (await client.call_tool("send", {"to": "a"})).is_error

    asyncio.run(use())
