"""SUREHAND_API_KEY goes to one server."""

import pytest

from surehand import Agent
from surehand.bridges.secrets import hide_environment_keys
from surehand.models import RemoteModel
from surehand.models.remote import key

KEY = "key-of-one-server"
ANSWER = {"choices": [{"message": {"content": "ok"}, "finish_reason": "stop"}]}


@pytest.fixture
def servers(serve, monkeypatch):
    monkeypatch.setenv("SUREHAND_API_KEY", KEY)
    monkeypatch.setattr(key, "_owners", {})
    return [serve(lambda request: (200, ANSWER if request.body else {"data": [{"id": "m"}]})) for _ in range(2)]


def keys(servers):
    return [{request.headers["Authorization"] for request in server.requests} for server in servers]


def test_the_main_model_has_it(servers):
    main, second = servers
    larger = RemoteModel(second.url)  # made first, as a child agent's is
    assert Agent(main.url, escalate=larger).run("Hello.").answer == "ok"
    assert Agent(f"{main.url}/v1#m").run("Hello.").answer == "ok"
    assert keys(servers) == [{f"Bearer {KEY}"}, {None}]


def test_the_server_of_the_variable_has_it(servers, monkeypatch):
    monkeypatch.setenv("SUREHAND_MODEL", f"{servers[1].url}#m")
    Agent(servers[0].url, escalate=servers[1].url).run("Hello.")
    assert keys(servers) == [{None}, {f"Bearer {KEY}"}]


def test_a_refusal_says_why_the_key_was_withheld(servers, serve):
    locked = serve(lambda _: (401, {}))
    reason = Agent(servers[0].url, escalate=locked.url).run("Hello.").reason
    assert f"not sent: it is for {servers[0].url}" in reason and "api_key" in reason


def test_keys_of_the_environment_are_blanked(monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "k-31337-x")
    monkeypatch.setenv("DATABASE_URL", "postgresql://ann:open-sesame@db/shop")
    assert hide_environment_keys("ann: ?key=k-31337-x, open-sesame") == "ann: ?key=[hidden], [hidden]"
