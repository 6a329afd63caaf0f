"""Searching, naming and editing conversations over HTTP."""

import pytest
from serving import Client, obey, refusal, serving

from surehand import Agent
from surehand.models import ScriptedModel
from surehand.server import create_app
from surehand.store import Store
from surehand.store.tokens import Tokens


@pytest.fixture
def clients(tmp_path):
    store = Store(tmp_path / "runs.db")
    secrets = [Tokens(store).create(name) for name in ("li", "wu")]
    agent = Agent(
        ScriptedModel(obey),
        on_question=lambda text: text.replace("password", "***"),
        on_answer=lambda text: text.replace("Heard", "Noted"),
    )
    with serving(create_app(agent, store=store)) as client:
        yield [Client(client.url, secret) for secret in secrets]


def titles(client, **query):
    return [found["title"] for found in client.get("/api/conversations", params=query).json()]


def test_a_search_finds_every_word_in_what_its_owner_was_shown(clients):
    li, wu = clients
    first = li.ask("École")
    li.ask("x" * 300 + " 苏州 50%", after=first["id"])
    li.ask("other")
    for query in ("école", "苏州 ÉCOLE", "%"):
        assert titles(li, q=query) == ["École"]
    assert titles(li, q="noted", limit=1) == ["other"]
    for query in ("heard", "version", "_", "école other", "\0"):
        assert titles(li, q=query) == []
    assert titles(wu, q="école") == []


def test_a_title_outlasts_later_turns_and_is_its_owners_to_change(clients):
    li, wu = clients
    first = li.ask("a")
    path = f"/api/conversations/{first['id']}/title"
    assert li.put(path, json={"title": " 假期 "}).status_code == 204
    li.ask("b", after=first["id"])
    refusal(wu.put(path, json={"title": "mine"}), 404)
    for bad in ("x" * 201, "\0"):
        refusal(li.put(path, json={"title": bad}), 400)
    assert titles(li) == titles(li, q="假期") == ["假期"]
    li.put(path, json={"title": ""})
    assert titles(li) == ["a"]


def test_an_edited_question_keeps_its_files_and_passes_the_filter(clients):
    li, _ = clients
    file = li.post("/api/files", files={"file": ("a.txt", b"a")}).json()
    first = li.ask("a", files=[file["id"]])
    path = f"/api/runs/{first['id']}/retry"
    refusal(li.post(path, json={"question": " "}), 400)
    edited = li.finish(li.post(path, json={"question": "my password"}).json()["id"])
    assert (edited["question"], edited["replaces"], edited["parent"]) == ("my ***", first["id"], None)
    assert [file["name"] for file in edited["attachments"]] == ["a.txt"]
    news = li.get(f"/api/conversations/{first['id']}", params={"since": edited["created"]}).json()
    assert [run["id"] for run in news["runs"]] == [edited["id"]]
