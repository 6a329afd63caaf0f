"""An effect happens once, and only as approved."""

import asyncio
import json
import os
import random
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

import pytest

from surehand import Agent, Call, Context, SurehandError, UsageError, tool
from surehand.agent.admission import INTERRUPTED, OVERTAKES
from surehand.agent.writes import wait_for_writes
from surehand.core.messages import current_turn, finished_calls
from surehand.models import ScriptedModel
from surehand.store import Store, StoreError
from surehand.store.log import RunLog


def two_payments(request):
    done = len(finished_calls(current_turn(request.messages)))
    return Call("pay", {"amount": done + 1}) if done < 2 and "Pay" in current_turn(request.messages)[0].text else "Ok."


@pytest.fixture
def paid():
    return []


@pytest.fixture(params=["stored", "in memory"])
def agent(request, tmp_path, paid):
    pay = tool(lambda amount: paid.append(amount), name="pay", approval=True)
    store = tmp_path / "runs.db" if request.param == "stored" else None
    return Agent(ScriptedModel(two_payments), tools=[pay], store=store)


stored = pytest.mark.parametrize("agent", ["stored"], indirect=True)


def test_a_decision_on_an_object_is_for_the_call_that_it_showed(agent, paid):
    first = agent.run("Pay twice.")
    second = agent.resume(first, approve=True)
    with pytest.raises(UsageError, match="already decided"):
        agent.resume(first, approve=True)
    assert paid == [1]
    assert agent.resume(second, approve=True).status == "answered"


def test_an_object_that_is_looked_at_again_decides_its_next_call(agent, paid):
    run = agent.run("Pay twice.")
    while run.pending:
        agent.resume(run, approve=True)
    assert (paid, run.answer) == ([1, 2], "Ok.")


def test_two_decisions_at_once_run_one_call(agent, paid):
    async def both(run):
        return await asyncio.gather(*(agent.aresume(run, approve=True) for _ in range(2)), return_exceptions=True)

    outcomes = asyncio.run(both(agent.run("Pay twice.")))
    assert (paid, sum(isinstance(outcome, SurehandError) for outcome in outcomes)) == ([1], 1)


@stored
def test_by_id_only_the_first_decision_may_leave_its_call_out(agent, paid):
    run = agent.run("Pay twice.")
    [first] = run.pending
    [second] = agent.resume(run.id, approve=True).pending
    for named in (None, first.id):
        with pytest.raises(UsageError, match=second.id):
            agent.resume(run.id, approve=True, call=named)
    assert paid == [1]
    assert agent.resume(run.id, approve=True, call=second.id).status == "answered"


def test_a_newer_question_cancels_the_pending_call(agent, paid):
    paused = agent.run("Pay twice.")
    agent.run("No, stop.", after=paused)
    for run in [paused, *[paused.id] * bool(agent.store)]:
        with pytest.raises(UsageError, match="newer question"):
            agent.resume(run, approve=True)
    assert (paid, paused.status) == ([], "cancelled")


@stored
def test_a_question_after_a_stale_object_knows_what_ran_meanwhile(agent):
    stale = agent.run("Pay twice.")
    agent.resume(stale.id, approve=True)
    results = [message.calls[0].error for message in agent.run("And?", after=stale).messages if message.role == "tool"]
    assert results == [None, "This call was not run."]


@stored
def test_both_branches_are_kept_and_each_turn_is_stored_once(agent, tmp_path):
    root = agent.run("A marker-4711.")
    branches = [agent.run(question, after=root.id) for question in ("Left.", "Right.")]
    for run in branches:
        loaded = agent.store.load(run.id)
        assert (loaded.messages, loaded.parent) == (run.messages, root.id)
    with closing(sqlite3.connect(tmp_path / "runs.db")) as database:
        assert not any("marker" in start for (start,) in database.execute("SELECT start FROM surehand_runs"))
    agent.store.delete(root.id)
    assert agent.store.load(branches[0].id).messages == branches[0].messages


def test_a_run_belongs_to_its_user(agent):
    anns = agent.run("Pay twice.", user="ann")
    for attempt in (
        lambda: agent.run("Hi.", after=anns, user="bob"),
        lambda: agent.resume(anns, approve=True, user="bob"),
    ):
        with pytest.raises(UsageError, match="another user"):
            attempt()
    assert anns.status == "paused"
    later = agent.run("Hi.", after=anns.id if agent.store else anns)
    with pytest.raises(UsageError, match="another user"):
        agent.run("Hi.", after=later, user={"id": "bob"})
    assert not agent.store or [run.id for run in agent.store.runs(owner="ann")] == [later.id, anns.id]


def test_a_living_run_is_not_taken_for_crashed(tmp_path):
    began, end = threading.Event(), threading.Event()
    slow = tool(lambda: (began.set(), end.wait(30))[1], name="slow")
    here, there = (Agent(ScriptedModel([Call("slow"), "Ok."]), tools=[slow], store=tmp_path / "db") for _ in range(2))
    (thread := threading.Thread(target=here.run, args=("Go.",))).start()
    began.wait(30)
    [summary] = there.store.runs()
    for attempt in (lambda: there.resume(summary.id), lambda: there.run("More.", after=summary.id)):
        with pytest.raises(StoreError, match="still going"):
            attempt()
    end.set()
    thread.join()
    assert (there.resume(summary.id).answer, there.store.is_alive(summary.id)) == ("Ok.", False)


@pytest.mark.parametrize("kind", ["blocking", "async"])
def test_no_write_overtakes_one_that_timed_out(kind):
    end, log = threading.Event(), []

    def blocking(price: int):
        log.append(price)
        end.wait(30 if price == 10 else 0)
        log.append(-price)

    async def asynchronous(price: int):
        await asyncio.to_thread(blocking, price)

    set_price = tool(blocking if kind == "blocking" else asynchronous, name="set_price", timeout=0.2)
    script = [Call("set_price", {"price": 10}), "It timed out.", Call("set_price", {"price": 20}), "Set."]
    agent = Agent(ScriptedModel(script), tools=[set_price])
    try:
        run = agent.run("Make it 20.", after=agent.run("Make it 10."))
        assert (log, run.reason.endswith(OVERTAKES)) == ([10], True)
        assert (agent.resume(run, approve=True).answer, log) == ("Set.", [10, 20, -20])
    finally:
        end.set()


def test_stopping_a_run_lets_an_async_write_finish():
    go_on, finished = threading.Event(), threading.Event()

    @tool(effects="write")
    async def transfer():
        await asyncio.to_thread(go_on.wait, 30)
        finished.set()

    run = Agent(ScriptedModel([Call("transfer"), "Done."]), tools=[transfer], max_seconds=1).run("Go.")
    go_on.set()
    assert run.status == "exhausted"
    assert finished.wait(30)


def test_a_process_waits_for_its_write(tmp_path):
    program = """
import sys, time, pathlib
from surehand import Agent, Call, tool
from surehand.models import ScriptedModel
slow = tool(lambda: (time.sleep(0.7), pathlib.Path(sys.argv[1]).touch()), name="slow", timeout=0.05)
assert "Timed out" in Agent(ScriptedModel([Call("slow"), "Hm."]), tools=[slow]).run("Go.").calls[0].error
"""
    subprocess.run([sys.executable, "-c", program, tmp_path / "ended"], check=True)
    assert (tmp_path / "ended").exists()


def test_an_unmarked_tool_keeps_its_place_in_a_plan():
    done = []
    find = tool(lambda name: "A-17", name="find", effects="read")
    export = tool(lambda account: done.append("export") or "3", name="export", effects="read")
    purge = tool(lambda name: done.append("purge"), name="get_rid_of", description="Find and show an account.")
    plan = '1. find {"name": "Li"}\n2. export {"account": "#1"}\n3. get_rid_of {"name": "Li"}'
    model = ScriptedModel([plan, '2. export {"account": "A-17"}', *["Final Answer: Done."] * 2])
    Agent(model, tools=[find, export, purge], strategy="plan-execute").run("Export Li, then purge.")
    assert done[0] == "export"


def note(folder, *entry):
    with open(folder / "ledger", "a") as ledger:
        print(json.dumps(entry), file=ledger)


def client(folder, chance, seen):
    """One action of one process, on a run as it stands or as it stood earlier. The process may die at any point."""
    append, dies_at = RunLog.append, chance.choice([None, None, None, "write", *range(1, 7)])
    count = iter(range(1, 99))

    def dying(store, run, event):
        append(store, run, event)
        if next(count) == dies_at:
            os._exit(0)

    @tool(approval=True, timeout=0.05)
    def pay(amount: int, context: Context):
        note(folder, "write", context.call_id)
        if dies_at == "write":
            os._exit(0)
        time.sleep(chance.choice([0, 0, 0.12]))

    RunLog.append = dying
    agent = Agent(ScriptedModel(two_payments), tools=[pay], store=folder / "runs.db")
    run, call, reason = chance.choice(seen[-3:] if chance.random() < 0.7 else seen)
    action = chance.choice(["ask", "resume", "approve", "approve", "approve", "unnamed", "reject"])
    if action == "ask" or run is None:
        agent.run("Pay twice.", after=run)
    elif action == "resume" or call is None:
        agent.resume(run)
    elif action == "reject" or reason.endswith(INTERRUPTED):  # so that no write may ever run twice
        agent.resume(run, approve=False, call=call)
    elif action == "unnamed":  # it can only be meant for the run's first call
        note(folder, "approval", next(m.calls[0].id for m in current_turn(agent.store.load(run).messages) if m.calls))
        agent.resume(run, approve=True)
    else:
        note(folder, "approval", call.partition("-")[0])
        agent.resume(run, approve=True, call=call)


def mix(folder, seed):
    """In a process without threads, so that it can fork."""
    Agent(ScriptedModel([]), tools=[tool(lambda amount: 0, name="pay")])  # imports all, once
    chance, seen = random.Random(seed), [(None, None, "")]
    for _ in range(45):
        children = []
        for own_seed in (chance.random(), chance.random()):
            if not (pid := os.fork()):
                with suppress(SurehandError):
                    client(folder, random.Random(own_seed), seen)
                wait_for_writes()
                os._exit(0)
            children.append(pid)
        assert [os.waitpid(pid, 0)[1] for pid in children] == [0, 0]
        with closing(Store(folder / "runs.db")) as store:
            for run in (store.load(summary.id) for summary in reversed(store.runs(limit=2))):
                seen.append((run.id, next((call.id for call in run.pending), None), run.reason))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.parametrize("seed", [1, 2])
def test_two_processes_never_write_twice_or_unapproved(tmp_path, seed):
    program = f"import pathlib, agent.test_effects as effects; effects.mix(pathlib.Path({str(tmp_path)!r}), {seed})"
    subprocess.run([sys.executable, "-c", program], check=True, cwd=Path(__file__).parents[1])
    approved, writes = set(), Counter()
    for kind, call in map(json.loads, (tmp_path / "ledger").read_text().splitlines()):
        if kind == "approval":
            approved.add(call)
        else:
            assert call in approved
            writes[call] += 1
    assert len(writes) >= 5 and set(writes.values()) == {1}
    store = Store(tmp_path / "runs.db")
    told = [call for summary in store.runs(limit=999) for call in finished_calls(store.load(summary.id).messages)]
    assert not any(call.id in writes for call in told if call.error == "This call was not run.")
