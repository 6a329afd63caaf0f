"""On a server, nothing is lost, done twice or leaked."""

import asyncio
import json
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from serving import Client, obey, refusal, serving, until

from surehand import Agent, Call, tool
from surehand.agent.opening import begin
from surehand.cli import main
from surehand.models import Model, Reply, ScriptedModel
from surehand.policy import guard
from surehand.server import create_app, hub_tools
from surehand.server.gateway.completion import GIVEN_UP
from surehand.server.gateway.prompted import lift
from surehand.store import Store
from surehand.store.tokens import Tokens

KEY = {"Idempotency-Key": "one"}
CARD = "4111111111111111"
PAY = {
    "type": "function",
    "function": {"name": "pay", "parameters": {"type": "object", "properties": {"account": {"type": "string"}}}},
}


@pytest.fixture
def start():
    with ExitStack() as stack:
        yield lambda agent, **options: stack.enter_context(serving(create_app(agent, **options)))


@pytest.fixture
def store(own_home):
    return Store(own_home / "runs.db")


class Bank:
    """Its payment ends once `go` is set."""

    def __init__(self, approval=None):
        self.begun, self.paid, self.go = [], [], threading.Event()

        @tool(effects="write", approval=approval)
        async def pay():
            self.begun.append(True)
            while not self.go.is_set():
                await asyncio.sleep(0.01)
            self.paid.append(True)
            return "paid"

        self.agent = Agent(ScriptedModel(obey), tools=[pay])


class Replying(Model):
    def __init__(self, *replies):
        self.replies, self.requests = list(replies), []

    async def generate(self, request):
        self.requests.append(request)
        reply = self.replies.pop(0)
        yield reply.text
        yield reply


def complete(client, question="Pay.", history=(), headers=None, **fields):
    messages = [{"role": "user", "content": question}, *history]
    return client.post("/v1/chat/completions", json={"messages": messages, **fields}, headers=headers)


def message(response):
    assert response.status_code == 200, response.text
    return response.json()["choices"][0]["message"]


def streamed(response):
    chunks = [json.loads(line[6:]) for line in response.text.splitlines() if line.startswith("data: {")]
    return "".join(chunk["choices"][0]["delta"].get("content", "") for chunk in chunks)


def test_reads_answer_while_many_writes_wait_for_the_store(start, store, own_home):
    secret = Tokens(store).create("li", rate=100_000)
    client = Client(start(Agent(ScriptedModel(obey))).url, secret)
    with ThreadPoolExecutor(45) as pool, closing(sqlite3.connect(own_home / "runs.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        waiting = [pool.submit(client.start, "a") for _ in range(45)]
        until(lambda: "surehand_queue_places 45.0" in client.get("/metrics").text)
        for path in ("/health", "/", "/static/js/main.js", "/api/config", "/api/conversations"):
            assert client.get(path).status_code == 200
        assert not any(request.done() for request in waiting)
        other.rollback()
        assert len({request.result() for request in waiting}) == 45


def test_a_run_that_is_alive_elsewhere_is_left_alone_and_a_crashed_one_is_not(start, store):
    bank = Bank()
    one, two = start(bank.agent), start(bank.agent)
    id = one.start("pay {}")
    until(lambda: bank.begun)
    assert two.get(f"/api/runs/{id}").json()["status"] == "running"
    for route in ("resume", "retry", "stop"):
        refusal(two.post(f"/api/runs/{id}/{route}"), 409)
    refusal(two.post(f"/api/runs/{id}/decision", json={"call_id": "any", "approve": True}), 409)
    refusal(two.delete(f"/api/conversations/{id}"), 409)
    bank.go.set()
    assert (two.finish(id)["answer"], bank.paid) == ("Got paid", [True])

    crashed, opening = asyncio.run(begin(bank.agent.config, "a"))
    crashed.setup = {"choice": {}}
    store.log.append(crashed, opening)
    assert two.finish(crashed.id)["status"] == "interrupted"
    two.post(f"/api/runs/{crashed.id}/resume")
    assert two.finish(crashed.id)["answer"] == "Heard a"


@pytest.mark.parametrize("route", ["runs", "chat", "retry", "gateway"])
def test_a_key_starts_one_run_on_any_server(start, store, route):
    bank = Bank()
    bank.go.set()
    servers = [start(bank.agent), start(bank.agent)]
    first = servers[0].ask("pay {}")["id"]

    def send(client):
        if route == "gateway":
            return message(complete(client, "pay {}", model="agent", headers=KEY))["content"]
        path, body = {
            "runs": ("/api/runs", {"json": {"question": "pay {}", "after": first}}),
            "chat": ("/chat", {"data": {"message": "pay {}"}}),
            "retry": (f"/api/runs/{first}/retry", {}),
        }[route]
        return client.finish(client.post(path, headers=KEY, **body).json()["id"])["id"]

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(send, servers * 2)) | {send(start(bank.agent))}) == 1
    assert len(bank.paid) == len(store.runs()) == 2
    assert "new key" in refusal(servers[0].post("/api/runs", json={"question": "b"}, headers=KEY), 422)
    other = Client(servers[0].url, Tokens(store).create("wu"))
    assert other.post("/api/runs", json={"question": "b"}, headers=KEY).status_code == 201


def test_a_newer_question_or_a_retry_cancels_a_pending_call(start):
    bank = Bank(approval=True)
    client = start(bank.agent)
    asked_over, retried = client.ask("pay {}"), client.ask("pay {}")
    client.ask("No.", after=asked_over["id"])
    client.post(f"/api/runs/{retried['id']}/retry")
    for run in (asked_over, retried):
        assert "cancelled" in refusal(client.decide(run, approve=True), 409)
    assert not bank.begun


def test_a_conversation_shows_both_branches_around_a_damaged_run(start, store):
    client = start(Agent(ScriptedModel(obey)))
    a = client.ask("a")["id"]
    b = client.ask("b", after=a)["id"]
    c = client.ask("c", after=b)["id"]
    stale = client.ask("d", after=a)["id"]
    store.database.query("UPDATE surehand_events SET data = '{' WHERE run = ? AND position = 1", [b])
    runs = client.get(f"/api/conversations/{a}").json()["runs"]
    assert [(run["id"], run["parent"]) for run in runs] == [(a, None), (b, a), (c, b), (stale, a)]
    assert [run["answer"] for run in runs] == ["Heard a", "", "Heard a | b | c", "Heard a | d"]
    assert (runs[1]["status"], runs[1].keys()) == ("damaged", runs[0].keys())
    assert "damaged" in refusal(client.get(f"/api/runs/{b}"), 500)
    assert client.delete(f"/api/conversations/{a}").status_code == 204


def test_deleting_a_conversation_stops_its_run(start, store):
    bank = Bank()
    client = start(bank.agent)
    id = client.start("pay {}")
    until(lambda: bank.begun)
    assert client.delete(f"/api/conversations/{id}").status_code == 204
    assert (store.runs(), bank.paid) == ([], [])


def test_a_server_stays_locked_until_it_is_unlocked(start, store):
    Tokens(store).create("li")
    assert main(["tokens", "unlock"]) != 0
    assert main(["tokens", "revoke", "li"]) == 0
    client = start(Agent(ScriptedModel(obey)))
    refusal(client.get("/api/config"), 401)
    assert main(["tokens", "unlock"]) == 0
    assert client.get("/api/config").status_code == 200


def test_a_tokens_alias_means_its_tool_and_a_typo_is_reported(start, store, caplog):
    secret = Tokens(store).create("li", tools=["Calculator", "calculater"])
    url = start(Agent(ScriptedModel(obey), tools=["calculator", "current_time"])).url
    assert [(each.name, each.approval) for each in hub_tools(url, secret)] == [("calculator", None)]
    assert "'calculater'" in caplog.text and "'Calculator'" not in caplog.text


def test_chat_takes_a_field_of_any_size_within_the_limit(start):
    client = start(Agent(ScriptedModel(lambda _: "Read.", context=2_000_000)))
    for form in ({"files": {"message": (None, "word " * 220_000)}}, {"data": {"message": "word " * 220_000}}):
        assert client.post("/chat", **form).json()["responses"] == ["Read."]


def test_tools_are_lifted_from_a_prompt_of_any_length():
    system = f"{'# Tools ' * 50_000}<tools>\n{json.dumps(PAY)}\n</tools><tool_call></tool_call>"
    messages = [{"role": "system", "content": system}, {"role": "user", "content": "<tool_response>" * 100_000}]
    assert lift(messages)["tools"] == [PAY]


@pytest.mark.parametrize("route", ["run", "hub"])
def test_a_server_that_stops_lets_a_write_end(store, route, caplog):
    bank = Bank()

    def release():
        until(lambda: "Waiting for pay" in caplog.text)
        bank.go.set()

    with ThreadPoolExecutor() as pool, serving(create_app(bank.agent)) as client:
        if route == "run":
            id = client.start("pay {}")
        else:
            pool.submit(Client(client.url).post, "/api/tools/pay", json={})
        until(lambda: bank.begun)
        pool.submit(release)
    assert bank.paid == [True]
    if route == "run":
        assert (store.load(id).status, store.load(id).calls[0].result) == ("cancelled", "paid")


@pytest.mark.parametrize("name", ["agent", "default", "unknown", ""])
def test_filters_apply_under_every_model_name(start, name):
    async def hide(text):
        if "refuse" in text:
            raise ValueError("Not that.")
        return text.replace(CARD, "[hidden]")

    model = ScriptedModel(lambda _: f"It is {CARD}.")
    client = start(Agent(model, on_question=hide, on_answer=hide))
    history = [{"role": "assistant", "content": "Noted."}, {"role": "user", "content": "Which?"}]
    assert message(complete(client, CARD, history, model=name))["content"] == "It is [hidden]."
    assert streamed(complete(client, model=name, stream=True)) == "It is [hidden]."
    assert model.requests[0].messages[0].text == "[hidden]"
    assert "Not that" in refusal(complete(client, "refuse", model=name), 400)
    assert CARD not in str(client.events(client.start("a")))


def test_the_gateway_gives_a_refusal_to_the_model_and_then_has_it_ask(start):
    invented = [Reply(calls=(Call("pay", {"account": f"ACC-9381{n}"}),)) for n in range(3)]
    model = Replying(*invented, Reply("Which account?"), *invented, invented[0], invented[0])
    client = start(Agent(model))
    assert message(complete(client, tools=[PAY])) == {"role": "assistant", "content": "Which account?"}
    assert "not in the conversation" in model.requests[1].messages[-1].calls[0].error
    assert model.requests[0].checked and model.requests[0].today and not model.requests[3].callable
    assert message(complete(client, tools=[PAY]))["content"] == GIVEN_UP
    assert message(complete(client, tools=[PAY], tool_choice="required"))["tool_calls"]


@pytest.mark.parametrize("fields", [{"tools": [PAY]}, {"model": "agent"}])
def test_a_doubtful_call_on_the_gateway_becomes_a_question(start, fields):
    model = Replying(Reply(calls=(Call("pay", doubt=0.9),)), Reply("Shall I pay?"))
    client = start(Agent(model, tools=[tool(lambda: "paid", name="pay")]))
    assert message(complete(client, **fields))["content"] == "Shall I pay?"
    assert model.requests[1].messages[-1].calls[0].error == guard.UNCONFIRMED


def test_a_stream_holds_no_false_claim_and_no_figure_without_a_source(start):
    history = [
        {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "pay", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "c", "content": "Due: 40"},
    ]
    model = Replying(Reply("I paid.", false_claim=True), Reply("It is 987.65."), Reply("It is 40."))
    assert streamed(complete(start(Agent(model)), history=history, tools=[PAY], stream=True)) == "It is 40."
