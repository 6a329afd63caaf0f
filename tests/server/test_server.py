"""Runs over HTTP, against a real server on a free port."""

import asyncio
import re
import subprocess
import sys
import threading
from contextlib import ExitStack

import httpx
import pytest
from serving import Client, obey, refusal, serving, until

from surehand import Agent, Context, ModelError, UsageError, tool
from surehand.models import Model, Reply, ScriptedModel
from surehand.server import Limits, Offer, create_app
from surehand.store import Store


@pytest.fixture
def start():
    with ExitStack() as stack:
        yield lambda agent, **options: stack.enter_context(serving(create_app(agent, **options)))


class Halting(Model):
    """Writes half of its reply, and the rest once `go` is set."""

    def __init__(self):
        self.go, self.writing = threading.Event(), 0

    async def generate(self, request):
        self.writing += 1
        try:
            yield "鳕鱼 "
            yield "is "
            while not self.go.is_set():
                await asyncio.sleep(0.01)
            yield "cod."
            yield Reply("鳕鱼 is cod.")
        finally:
            self.writing -= 1


def mailer():
    sent = []

    @tool(approval=True)
    def send(to: str, copies: int = 1):
        sent.append((to, copies))
        return "sent"

    return Agent(ScriptedModel(obey), tools=[send]), sent


def test_chat_takes_a_form_and_goes_on_after_a_run(start):
    client = start(Agent(ScriptedModel(obey), tools=["calculator"]))
    assert client.post("/chat", data={"message": 'calculator {"expression": "6*7"}'}).json()["responses"] == ["Got 42"]
    first = client.post("/chat", files={"message": (None, "苏州")}).json()
    assert client.post("/chat", data={"message": "b", "after": first["id"]}).json()["responses"] == ["Heard 苏州 | b"]
    assert "message" in refusal(client.post("/chat", json={"message": "a"}), 400)
    assert "some text" in refusal(client.post("/chat", data={"message": " "}), 400)


def test_events_replay_from_any_position(start):
    client = start(Agent(ScriptedModel(obey), tools=["calculator"]))
    id = client.ask('calculator {"expression": "6*7"}')["id"]
    events = client.events(id)
    assert [e["type"] for e in events] == ["said", "said", "call_started", "call_finished", "said", "ended", "closed"]
    assert client.events(id, params={"after": 2}) == client.events(id, headers={"Last-Event-ID": "2"}) == events[3:]
    assert client.events(id, params={"after": 99}) == events[-1:]
    assert events[-1]["run"] == client.get(f"/api/runs/{id}").json()


def test_a_reload_picks_up_the_reply_in_progress(start):
    client = start(Agent(model := Halting()))
    id = client.start("Translate.")
    until(lambda: model.writing)
    with client.follow(id, headers={"Last-Event-ID": "0"}) as events:
        assert next(events) == {"version": 1, "type": "text", "text": "鳕鱼 is ", "whole": True}
        assert client.get(f"/api/runs/{id}").json()["status"] == "running"
        assert "still going" in refusal(client.post("/api/runs", json={"question": "b", "after": id}), 409)
        model.go.set()
        rest = list(events)
    assert (rest[0]["text"], rest[0]["whole"], rest[-1]["run"]["answer"]) == ("cod.", False, "鳕鱼 is cod.")


def test_stop_frees_the_model_and_resume_carries_on(start):
    client = start(Agent(model := Halting()))
    id = client.start("Translate.")
    until(lambda: model.writing)
    assert (client.post(f"/api/runs/{id}/stop").json()["status"], model.writing) == ("cancelled", 0)
    model.go.set()
    assert client.post(f"/api/runs/{id}/resume").json()["status"] == "running"
    assert client.finish(id)["answer"] == "鳕鱼 is cod."
    assert "Retry it" in refusal(client.post(f"/api/runs/{id}/resume"), 409)
    assert client.post(f"/api/runs/{id}/stop").json()["status"] == "answered"


def test_a_client_that_hangs_up_frees_the_model(start, own_home):
    client, store = start(Agent(model := Halting()), limits=Limits(grace_seconds=0.2)), Store(own_home / "runs.db")
    detached, followed = client.start("a", detached=True), client.start("b")
    with client.follow(followed):
        abandoned = client.start("c")
        with pytest.raises(httpx.ReadTimeout):
            client.post("/chat", data={"message": "d"}, timeout=0.5)
        until(lambda: len(store.runs(status="cancelled")) == 2)
        assert [store.summary(id).status for id in (followed, abandoned)] == ["running", "cancelled"]
    until(lambda: store.summary(followed).status == "cancelled")
    assert (model.writing, store.summary(detached).status) == (1, "running")


def test_a_full_queue_answers_429_until_a_place_is_free(start):
    client = start(Agent(model := Halting(), tools=["calculator"]), limits=Limits(queue=2))
    ids = [client.start("a"), client.start("b")]
    for response in (
        client.post("/api/runs", json={"question": "c"}),
        client.post("/chat", data={"message": "c"}),
        client.post("/api/tools/calculator", json={"arguments": {"expression": "1"}}),
    ):
        assert "queue" in refusal(response, 429)
        assert response.headers["Retry-After"]
    assert "surehand_queue_places 2.0" in client.get("/metrics").text
    model.go.set()
    assert [client.finish(id)["status"] for id in ids] + [client.ask("c")["status"]] == ["answered"] * 3
    metrics = client.get("/metrics").text
    assert 'surehand_runs_total{status="answered"} 3.0' in metrics
    assert 'surehand_requests_total{route="/chat",status="429"} 1.0' in metrics


@pytest.mark.parametrize(
    ("decision", "effects", "answer"),
    [
        ({"approve": True}, [("Li", 1)], "Got sent"),
        ({"arguments": {"copies": "2"}}, [("Li", 2)], "Got sent"),
        ({"approve": False, "arguments": {"copies": 2}}, [], "rejected"),
        ({"result": "by hand"}, [], "Got by hand"),
    ],
)
def test_a_decision_counts_once_even_on_a_later_server(start, decision, effects, answer):
    agent, sent = mailer()
    run = start(agent).ask('send {"to": "Li"}')
    client = start(agent)
    assert "still paused" in refusal(client.decide(run, arguments={"copies": "many"}), 400)
    refusal(client.decide(run), 400)
    refusal(client.decide(run, call_id="another", approve=True), 409)
    assert (client.get(f"/api/runs/{run['id']}").json()["status"], sent) == ("paused", [])
    assert client.decide(run, **decision).status_code == 200
    refusal(client.decide(run, **decision), 409)
    assert answer in client.finish(run["id"])["answer"]
    assert sent == effects


def test_a_paused_run_tells_whether_it_needs_a_result(start):
    agent, _ = mailer()
    clerk = Agent(tools=[{"name": "locate"}], name="clerk")
    client = start(Offer(agent, tools=[clerk]))
    assert client.ask('send {"to": "Li"}')["needs_result"] is False
    run = client.ask('clerk {"question": "locate {}"}', tools=["clerk"])
    assert (run["pending"][0]["name"], run["needs_result"]) == ("locate", True)
    assert "approve=False" in refusal(client.decide(run, approve=True), 400)
    client.decide(run, result="Suzhou")
    run = client.finish(run["id"])
    assert (run["answer"], run["needs_result"]) == ("Got Got Suzhou", False)


def test_two_servers_of_one_offer_keep_to_their_own_stores(start, tmp_path):
    offer = Offer(Agent(model := Halting()))
    one = start(offer, store=tmp_path / "one.db")
    id = one.start("a")
    until(lambda: model.writing)
    start(offer, store=tmp_path / "two.db")
    model.go.set()
    assert one.finish(id)["status"] == Store(tmp_path / "one.db").summary(id).status == "answered"


def test_the_config_names_only_what_the_chosen_provider_lacks(start, monkeypatch):
    monkeypatch.delenv("TAVILY_API_KEY", raising=False)
    monkeypatch.setattr("surehand.bridges.registry.find_spec", lambda _: None)  # no extra is installed
    client = start(Agent(ScriptedModel(obey), tools=["tavily-search", "calculator"]))
    offered = client.get("/api/config").json()["tools"]
    assert [(tool["ready"], tool["lacks"]) for tool in offered] == [(False, ["TAVILY_API_KEY"]), (True, [])]


def test_a_run_that_paused_in_the_gateway_is_decided_here(start):
    agent, sent = mailer()
    client, messages = start(agent), [{"role": "user", "content": 'send {"to": "Li"}'}]
    client.post("/v1/chat/completions", json={"model": "agent", "messages": messages})
    [conversation] = client.get("/api/conversations").json()
    [run] = client.get(f"/api/conversations/{conversation['id']}").json()["runs"]
    client.decide(run, approve=True)
    assert (client.finish(run["id"])["answer"], sent) == ("Got sent", [("Li", 1)])


def test_clients_choose_only_among_what_is_offered(start, tmp_path):
    (script := tmp_path / "tools.py").write_text("raise SystemExit")
    usual, other = ScriptedModel(obey), ScriptedModel(["Final Answer: ok"])
    agent = Agent(usual, tools=["calculator"], instructions="Be brief.")
    client = start(Offer(agent, models={"big": other}, tools=["current_time"], strategies=["react"]))
    config = client.get("/api/config").json()
    assert (config["models"], config["strategies"]) == (["default", "big"], ["functions", "react"])
    assert client.ask("a")["choice"] == config["defaults"]
    assert [tool.name for tool in usual.requests[0].tools] == ["calculator"]
    run = client.ask("a", model="big", strategy="react", instructions="Rhyme.", tools=["current_time"])
    prompt = "\n".join(message.text for message in other.requests[0].messages)
    assert run["answer"] == "ok"
    assert [word in prompt for word in ("Rhyme.", "current_time", "Be brief.", "calculator")] == [1, 1, 0, 0]
    for choice in ({"model": client.url}, {"tools": [str(script)]}, {"tools": ["weather"]}, {"strategy": "code"}):
        assert "offers no" in refusal(client.post("/api/runs", json={"question": "a", **choice}), 400)
    with pytest.raises(UsageError, match="react"):
        Offer(agent, strategies=["raect"])


def test_conversations_are_listed_opened_retried_marked_and_deleted(start, own_home):
    client = start(Agent(ScriptedModel(obey)))
    first, other = client.ask("a"), client.ask("other")
    second = client.ask("b", after=first["id"])
    again = client.finish(client.post(f"/api/runs/{second['id']}/retry").json()["id"])
    assert (again["answer"], again["conversation"]) == ("Heard a | b", first["id"])
    client.put(f"/api/runs/{again['id']}/mark", json={"mark": "good"})
    listed = client.get("/api/conversations").json()
    assert [item["title"] for item in listed] == ["a", "other"]
    assert client.get("/api/conversations", params={"before": listed[0]["updated"]}).json() == listed[1:]
    runs = client.get(f"/api/conversations/{first['id']}").json()["runs"]
    assert [(run["id"], run["mark"]) for run in runs] == [(first["id"], ""), (second["id"], ""), (again["id"], "good")]
    assert [(run["parent"], run["replaces"]) for run in runs[1:]] == [(first["id"], None), (first["id"], second["id"])]
    assert runs[2]["events"] == client.events(again["id"])[:-1]
    anew = client.finish(client.post(f"/api/runs/{other['id']}/retry").json()["id"])
    assert (anew["conversation"], anew["answer"]) == (other["id"], "Heard other")
    assert client.delete(f"/api/conversations/{first['id']}").status_code == 204
    assert {run.id for run in Store(own_home / "runs.db").runs()} == {other["id"], anew["id"]}


def test_a_conversation_keeps_its_tools_state(start):
    def count(context: Context):
        context.state["n"] = context.state.get("n", 0) + 1
        return context.state["n"]

    client = start(Agent(ScriptedModel(obey), tools=[count]))
    first = client.ask("count {}")
    assert [client.ask("count {}", after=first["id"])["answer"], client.ask("count {}")["answer"]] == ["Got 2", "Got 1"]


def test_a_failed_run_says_why_and_can_be_resumed(start, own_home):
    problems = [ModelError(f"{own_home / 'models' / 'a.gguf'} is damaged.")]

    def flaky(_):
        if problems:
            raise problems.pop()
        return "ok"

    client = start(Agent(ScriptedModel(flaky)))
    response = client.post("/chat", data={"message": "a"})
    assert "is damaged" in refusal(response, 502)
    id = response.json()["error"]["run"]
    assert str(own_home) not in response.text + str(client.events(id))
    client.post(f"/api/runs/{id}/resume")
    assert client.finish(id)["answer"] == "ok"


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b'{"question": 1}',
        b'{"question": ""}',
        b'{"question": "a", "tool": []}',
        b"[" * 100_000,
        b"\xff",
    ],
    ids=range(8),
)
def test_a_bad_body_gets_400_and_stores_nothing(start, body):
    client = start(Agent(ScriptedModel(obey)))
    assert refusal(client.post("/api/runs", content=body, headers={"Content-Type": "application/json"}), 400)
    assert client.get("/api/conversations").json() == []


def test_page_and_docs_come_from_the_server_alone(start):
    client = start(Agent(ScriptedModel(obey)))
    assert "default-src 'none'" in client.get("/").headers["Content-Security-Policy"]
    for page in ("/", "/docs"):
        links = re.findall(r'(?:src|href)="(?!data:|#)([^"#]+)', client.get(page).text)
        assert links and all("//" not in link and client.get(link).status_code == 200 for link in links)
    assert {"/chat", "/api/runs", "/api/files"} <= client.get("/openapi.json").json()["paths"].keys()
    assert client.get("/health").json() == {"status": "ok"}
    refusal(client.get("/v1/nothing"), 404)


TOOLS = """
import os, pathlib
from surehand import tool

@tool(effects="write")
def pay():
    with open(pathlib.Path(__file__).with_name("paid"), "a") as file:
        file.write("x")
    os._exit(9)
"""


def test_the_command_serves_and_a_crash_loses_nothing(serve, tmp_path, own_home):
    replies = ['{"name": "pay", "arguments": {}}', "Paid."]

    def respond(request):
        if request.path != "/v1/chat/completions":
            return (200, {"data": [{"id": "m"}]}) if request.path == "/v1/models" else (404, b"")
        return 200, {"choices": [{"message": {"content": replies.pop(0)}}]}

    (tools := tmp_path / "tools.py").write_text(TOOLS)
    url = f"{serve(respond).url}/v1"
    flags = ["--port", "0", "-m", f"{url}#m", "-t", f"calculator,{tools}", "--offer-models", f"big={url}"]

    def launch(stack):
        process = stack.enter_context(subprocess.Popen([sys.executable, "-m", "surehand", "serve", *flags], stderr=-1))
        stack.callback(process.kill)
        return process, stack.enter_context(Client(re.search(r"http://\S+", process.stderr.readline().decode())[0]))

    with ExitStack() as stack:
        process, client = launch(stack)
        assert client.get("/api/config").json()["models"] == ["m", "big"]
        id = client.start("Pay.", model="big", tools=["pay"], instructions="Be brief.")
        assert process.wait(30) == 9
        _, client = launch(stack)
        assert client.finish(id)["status"] == "interrupted"
        client.post(f"/api/runs/{id}/resume")
        run = client.finish(id)
        assert "may have taken effect" in run["reason"]
        client.decide(run, result="done")
        assert (client.finish(id)["answer"], (tmp_path / "paid").read_text()) == ("Paid.", "x")
    kept = Store(own_home / "runs.db").log.load(id).setup["flags"]
    assert (kept["model"], kept["tools"], kept["instructions"]) == (url, [str(tools)], "Be brief.")


SLOW = """
import asyncio, pathlib

async def pay():
    ledger = pathlib.Path(__file__).with_name("ledger")
    ledger.write_text("begun")
    await asyncio.sleep(1)
    ledger.write_text("paid")
    return "paid"
"""


@pytest.mark.skipif(sys.platform == "win32", reason="It has no SIGTERM.")
def test_the_command_lets_a_write_end_on_sigterm(serve, tmp_path):
    def respond(request):
        if request.path != "/v1/chat/completions":
            return (200, {"data": [{"id": "m"}]}) if request.path == "/v1/models" else (404, b"")
        return 200, {"choices": [{"message": {"content": '{"name": "pay", "arguments": {}}'}}]}

    (tools := tmp_path / "tools.py").write_text(SLOW)
    command = [
        sys.executable,
        "-m",
        "surehand",
        "serve",
        "--port",
        "0",
        "-m",
        f"{serve(respond).url}/v1#m",
        "-t",
        tools,
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
        try:
            Client(re.search(r"http://\S+", process.stderr.readline().decode())[0]).start("Pay.")
            until((tmp_path / "ledger").exists)
        finally:
            process.terminate()
    assert (tmp_path / "ledger").read_text() == "paid"
