"""Facts that outlast a conversation."""

import pytest
from serving import serving

from surehand import Agent, Call, UsageError
from surehand.cli import main
from surehand.models import ScriptedModel
from surehand.server import create_app
from surehand.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "runs.db")


def ask(store, question, *calls, **options):
    model = ScriptedModel([*(Call("memory", {"topic": topic, "fact": fact}) for topic, fact in calls), "Fine."])
    return Agent(model, tools=["memory"], store=store).run(question, **options)


def recalled(run):
    return [line for message in run.messages if message.role == "note" for line in message.text.splitlines()[1:]]


def test_a_fact_comes_back_without_a_call_and_only_to_its_user(store):
    ask(store, "I live in Lyon.", ("home town", "Lyon"), user="u1")
    assert recalled(ask(store, "Will it rain?", user="u1")) == ['{"home town": "Lyon"}']
    assert recalled(ask(store, "Will it rain?", user="u2")) == recalled(ask(store, "Will it rain?")) == []


def test_a_changed_fact_replaces_the_old_one_and_is_told_once(store):
    ask(store, "I live in Lyon.", ("home town", "Lyon"))
    run = ask(store, "I moved to Nice.", ("Home_Town", "Nice"))
    assert [(fact.topic, fact.text) for fact in store.facts.all()] == [("home town", "Nice")]
    run = ask(store, "And now?", after=ask(store, "Where am I?", after=run))
    assert recalled(run) == ['{"home town": "Lyon"}', '{"home town": "Nice"}']


@pytest.mark.parametrize(("fact", "question"), [("allergic to peanuts", "Any peanut?"), ("对花生过敏", "有花生吗？")])
def test_among_many_facts_those_that_bear_on_the_question_come_first(store, fact, question):
    store.facts.keep("health", fact)
    for number in range(50):
        store.facts.keep(f"book {number}", "was read")
    lines = recalled(ask(store, question))
    assert fact in lines[0] and len(lines) == 12


def test_the_model_the_command_line_and_a_client_can_each_delete(store, tmp_path, capsys):
    for topic in ("pet", "car", "job"):
        store.facts.keep(topic, f"secret {topic}")
    run = ask(store, "Forget my pet.", ("pets", None), ("pet", None))
    assert "Did you mean 'pet'?" in run.calls[0].error and run.calls[1].result == "Forgotten."
    assert main(["facts", "--delete", "car", "--store", str(tmp_path / "runs.db")]) == 0
    main(["facts", "--store", str(tmp_path / "runs.db")])
    assert capsys.readouterr().out == "job: secret job\n"
    store.facts.keep("job", "another's", user="u2")
    with serving(create_app(Agent(ScriptedModel([])), store=store)) as client:
        assert [fact["text"] for fact in client.get("/api/facts").json()] == ["secret job"]
        assert [client.delete("/api/facts/job").status_code for _ in range(2)] == [204, 404]
    assert (store.facts.all(), len(store.facts.all("u2"))) == ([], 1)


def test_it_says_that_it_needs_a_store():
    with pytest.raises(UsageError, match="store="):
        ask(None, "Hi")


def test_a_user_that_a_store_cannot_rebuild_keeps_their_own_facts(store):
    first = ask(store, "Hi", user={"id": "u1", "plan": "gold"})
    ask(store, "I have asthma.", ("illness", "asthma"), after=first.id)
    assert ([fact.text for fact in store.facts.all("u1")], store.facts.all()) == (["asthma"], [])


def test_a_recalled_fact_is_a_source_for_the_guard(store):
    store.facts.keep("budget", "4370 euros")
    model = ScriptedModel([Call("calculator", {"expression": "1"}), "You have 4370 euros."])
    assert Agent(model, tools=["memory", "calculator"], store=store).run("My budget?").status == "answered"
