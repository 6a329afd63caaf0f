"""Workers on a real Temporal and a real Postgres. Run as a program, this file is one worker.

WORKER_RUNS=1000 sets the size of the test that kills workers.
"""

import asyncio
import os
import random
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest
from programs import free_port, postgres_server, program, running
from serving import Client, obey, refusal, serving, until

from surehand import Agent, UsageError, tool
from surehand.agent.opening import begin
from surehand.core.events import Notice
from surehand.models import ScriptedModel
from surehand.server import Limits, Workers, create_app
from surehand.store import Store, StoreError
from surehand.store.tokens import Tokens

RUNS = int(os.environ.get("WORKER_RUNS", 30))


def make_agent(ledger):
    def note(line):
        with open(ledger, "a") as file:
            file.write(f"{line}\n")

    @tool(effects="read")
    async def look(n: int):
        Path(f"{ledger}.{os.getpid()}").touch()
        await asyncio.sleep(random.uniform(0, 0.2))
        return n * 2

    @tool(effects="write")
    async def pay(n: int):
        await asyncio.sleep(random.uniform(0, 0.1))
        note(n)
        await asyncio.sleep(random.uniform(0, 0.1))
        return "paid"

    @tool(effects="read")
    async def linger():
        note(f"lingering {os.getpid()}")
        try:
            await asyncio.sleep(600)
        finally:
            note("left")

    return Agent(ScriptedModel(obey), tools=[look, pay, linger, tool(lambda: "sent", name="send", approval=True)])


@pytest.fixture(scope="module")
def postgres():
    with postgres_server() as address:
        yield address


@pytest.fixture
def database(postgres):
    import psycopg

    def connect():
        with suppress(psycopg.OperationalError):
            return psycopg.connect(f"{postgres}/postgres", autocommit=True)

    with until(connect) as connection:
        connection.execute(f"CREATE DATABASE {(name := f'test_{os.urandom(4).hex()}')}")
    return f"{postgres}/{name}"


@pytest.fixture(scope="module")
def temporal():
    def answers():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = [program("temporal"), "server", "start-dev", "--headless", "--ip", "127.0.0.1"]
    with running(*command, "--port", port := free_port(), stop=signal.SIGKILL, stdout=subprocess.PIPE) as process:
        assert any(b"Server:" in line for line in process.stdout) and answers()
        yield f"127.0.0.1:{port}"


class Cluster:
    def __init__(self, stack, temporal, database, ledger):
        self._stack, self._temporal, self._database, self._ledger = stack, temporal, database, ledger
        self.queue, self.store = database.rpartition("/")[2], Store(database)
        ledger.touch()

    def server(self):
        workers = Workers(self._temporal, task_queue=self.queue, patience=4)
        app = create_app(make_agent(self._ledger), store=self._database, workers=workers, limits=Limits(queue=RUNS))
        return self._stack.enter_context(serving(app))

    def worker(self):
        command = [sys.executable, "-m", "server.test_workers", self._temporal, self._database, self._ledger]
        return self._stack.enter_context(running(*command, stop=signal.SIGKILL, cwd=Path(__file__).parents[1]))

    def has_worked(self, worker):
        return Path(f"{self._ledger}.{worker.pid}").exists()

    def lines(self):
        return self._ledger.read_text().splitlines()


@pytest.fixture
def cluster(temporal, database, tmp_path):
    with ExitStack() as stack:
        yield Cluster(stack, temporal, database, tmp_path / "ledger")


def test_the_store_and_the_server_on_postgres(database, tmp_path):
    with ThreadPoolExecutor() as pool:  # all migrate at once
        store, *_ = pool.map(Store, [database] * 4)
    agent = make_agent(tmp_path / "ledger")
    with serving(create_app(agent, store=store)) as anybody:
        client = Client(anybody.url, Tokens(store).create("李"))
        file = client.post("/api/files", files={"file": ("a.txt", b"text")}).json()
        first = client.ask("100% 苏州\0?", files=[file["id"]])
        assert client.get(first["attachments"][0]["url"]).content == b"text"
        paused = client.ask("send {}", after=first["id"])
        one, two = store.log.load(paused["id"]), store.log.load(paused["id"])
        store.log.append(one, Notice("first"))
        with pytest.raises(StoreError, match="elsewhere"):
            store.log.append(two, Notice("second"))
        assert [item["title"] for item in client.get("/api/conversations").json()] == ["100% 苏州?"]
        runs = client.get(f"/api/conversations/{first['id']}").json()["runs"]
        assert [run["question"] for run in runs] == ["100% 苏州\0?", "send {}"]
        for path in ("runs", "files", "conversations"):
            refusal(client.get(f"/api/{path}/%00"), 404)
        with pytest.raises(StoreError):
            store.database.query("SELECT pg_terminate_backend(pg_backend_pid())")
        client.delete(f"/api/conversations/{first['id']}")
    assert (store.runs(), store.events(first["id"])) == ([], [])


def test_conversations_are_named_and_searched_on_postgres(database):
    with serving(create_app(Agent(ScriptedModel(obey)), store=database)) as client:
        first = client.ask("苏州")
        client.ask("b")
        client.put(f"/api/conversations/{first['id']}/title", json={"title": "Trip"})
        found = client.get("/api/conversations", params={"q": "trip heard 苏州"}).json()
    assert [conversation["title"] for conversation in found] == ["Trip"]


def test_runs_pause_stop_and_move_between_workers(cluster):
    # A server died after it had logged this run, and before it had told Temporal.
    orphan, opening = asyncio.run(begin(make_agent(None).config, 'look {"n": 1}'))
    orphan.setup = {"choice": {}, "detached": False}
    cluster.store.log.append(orphan, opening)
    client, workers = cluster.server(), {process.pid: process for process in (cluster.worker(), cluster.worker())}
    assert client.finish(orphan.id)["answer"] == "Got 2"
    assert client.post("/chat", data={"message": 'look {"n": 4}'}).json()["responses"] == ["Got 8"]
    run = client.ask("send {}")
    cluster.server().decide(run, approve=True)
    assert client.finish(run["id"])["answer"] == "Got sent"

    id = client.start("linger {}")
    frozen = workers[int(until(cluster.lines)[0].split()[1])]
    frozen.send_signal(signal.SIGSTOP)
    until(lambda: len({line for line in cluster.lines() if line != "left"}) == 2)
    frozen.send_signal(signal.SIGCONT)
    until(lambda: "left" in cluster.lines())
    assert client.get(f"/api/runs/{id}").json()["status"] == "running"
    assert client.post(f"/api/runs/{id}/stop").json()["status"] == "cancelled"
    until(lambda: 2 * (lines := cluster.lines()).count("left") == len(lines))
    kinds = [event["type"] for event in client.events(id)]
    assert kinds[-4:] == ["notice", "call_started", "ended", "closed"] and kinds.count("ended") == 1
    assert not cluster.store.is_alive(id)


def test_killing_workers_loses_no_run_and_repeats_no_effect(cluster):
    client, store, chance = cluster.server(), cluster.store, random.Random(1)
    ids = {client.start(f'look {{"n": {n}}}; pay {{"n": {n}}}', detached=True): n for n in range(RUNS)}
    workers, kills, decisions = [cluster.worker() for _ in range(3)], 0, 0
    next_kill, last, deadline = 3, -1, 0
    while (done := len(store.runs(limit=RUNS, status="answered"))) < RUNS:
        if done > last:
            last, deadline = done, time.monotonic() + 120
        assert time.monotonic() < deadline, f"Only {done} runs ended."
        if done >= next_kill and (busy := list(filter(cluster.has_worked, workers))):
            (victim := chance.choice(busy)).kill()
            workers[workers.index(victim)] = cluster.worker()
            kills, next_kill = kills + 1, done + chance.randint(5, max(12, RUNS // 20))
        for summary in store.runs(status="paused"):  # cut off in `pay`: do as a user would, and look whether it paid
            run, decisions = client.get(f"/api/runs/{summary.id}").json(), decisions + 1
            decision = {"result": "paid"} if str(ids[summary.id]) in cluster.lines() else {"approve": True}
            assert client.decide(run, **decision).status_code == 200
        time.sleep(chance.uniform(0.05, 0.3))
    runs = [store.load(id) for id in ids]
    assert [run.answer for run in runs] == [f"Got {2 * n}, paid" for n in range(RUNS)]
    assert sorted(map(int, cluster.lines())) == list(range(RUNS))
    moved = sum(any(isinstance(event, Notice) for event in run.events) for run in runs)
    print(f"{RUNS} runs, {kills} kills, {moved} runs taken over, {decisions} interrupted writes")
    assert moved


def test_an_engine_that_does_not_answer_is_named(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        work = Workers(f"127.0.0.1:{closed.getsockname()[1]}").work(make_agent(None), tmp_path / "runs.db")
        with pytest.raises(UsageError, match="Cannot reach Temporal"):
            asyncio.run(work)


if __name__ == "__main__":
    address, url, path = sys.argv[1:]
    asyncio.run(Workers(address, task_queue=url.rpartition("/")[2]).work(make_agent(path), url))
