"""What is deleted goes, and nothing else does. Damaged rows spoil no others."""

import io
import json
import random
import sqlite3
import time
from contextlib import closing

import pytest
from server.test_workers import database, postgres  # noqa: F401

from surehand import Agent, Call, File, UsageError, load_tool, tool
from surehand.cli import main
from surehand.models import ScriptedModel
from surehand.server.files import Files
from surehand.store import Store, turns
from surehand.store.runs import default_store
from surehand.store.schema import MIGRATIONS
from surehand.store.uploads import Uploads
from surehand.store.uses import Uses


@pytest.fixture
def store():
    return Store(default_store())


def holders(home, secret):
    return [path.name for path in home.rglob("*") if path.is_file() and secret in path.read_bytes()]


def say(store, question="Hello.", **options):
    return Agent(ScriptedModel(["Noted."]), store=store).run(question, **options)


def search(store, **options):
    model = ScriptedModel([Call("documents", {"query": "code"}), "Found."])
    run = Agent(model, tools=[load_tool("documents", embedding_model=None)], store=store).run("The code?", **options)
    assert run.calls[0].result.passages
    return run


def upload(store, owner="ann"):
    id = Files(store).save(owner, "door.txt", io.BytesIO(b"The code is wombat0815."))["id"]
    return id, Files(store).find(owner, id)


@tool(effects="read")
def draw():
    return File(b"a drawn numbat", name="drawing.txt")


def drawn(store, **options):
    return Agent(ScriptedModel([Call("draw"), "Done."]), tools=[draw], store=store).run("Draw.", **options)


@pytest.mark.parametrize("how", ["method", "flag", "ids"])
def test_a_conversation_leaves_no_trace(store, own_home, how):
    id, file = upload(store)
    first = search(store, files=[file, File(b"a copied bilby")], user="ann")
    runs = [first, second := drawn(store, after=first), say(store, "I am quokka4711.", after=second)]
    other = say(store)
    assert not [path for path in own_home.rglob("*") if path.stat().st_mode & 0o077]
    if how == "method":
        store.delete_conversation(first.id)
    elif how == "flag":
        assert main(["runs", "delete", "--conversation", second.id]) == 0
    else:
        for run in runs:
            assert file.path.exists()
            store.delete(run.id)
    assert [run.id for run in store.runs()] == [other.id] and not Uploads(store).find(id, "ann")
    for secret in (b"wombat0815", b"door.txt", b"bilby", b"numbat", b"quokka4711"):
        assert not holders(own_home, secret)


def test_only_the_owner_deletes(store):
    shared = say(store, "First.")
    own = say(store, "Second.", after=shared, user="ann")
    with pytest.raises(UsageError, match="no conversation"):
        store.delete_conversation(shared.id, owner="bob")
    store.delete_conversation(shared.id, owner="")
    assert store.load(own.id).to_openai() == own.to_openai() and len(store.runs()) == 1


def test_a_file_stays_until_its_last_use_ends(store, tmp_path):
    elsewhere = Store(tmp_path / "other.db")
    first, second, third = drawn(store, user="ann"), drawn(store, user="ann"), drawn(elsewhere)
    [file] = first.files
    kept = Files(store).keep("bob", file)
    for end in (
        lambda: store.delete_conversation(first.id),
        lambda: store.delete_conversation(second.id),
        lambda: Files(store).delete("bob", kept["id"]),
        lambda: elsewhere.delete_conversation(third.id),
    ):
        assert file.path.exists()
        end()
    assert not file.path.exists()


def test_an_upload_of_two_conversations_goes_with_the_second(store):
    id, file = upload(store)
    for run in [say(store, files=[file], user="ann") for _ in range(2)]:
        assert Uploads(store).find(id, "ann").path.exists()
        store.delete_conversation(run.id, "ann")
    assert not Uploads(store).find(id, "ann") and not file.path.exists()


def test_content_that_a_living_run_has_just_saved_again_stays(store):
    first = drawn(store)

    @tool(effects="read")
    def slow():
        time.sleep(0.02)  # file times are coarse
        file = draw()
        store.delete_conversation(first.id)
        return file

    second = Agent(ScriptedModel([Call("slow"), "Done."]), tools=[slow], store=store).run("Draw.")
    assert second.files[0].path.exists()
    store.delete_conversation(second.id)
    assert not second.files[0].path.exists()


@pytest.mark.parametrize("name", ["mine.txt", "ab" * 12 + ".txt"])
def test_the_users_own_file_stays_and_its_index_goes(store, own_home, tmp_path, name):
    (tmp_path / name).write_text("The code is wombat0815.")
    store.delete_conversation(search(store, files=[tmp_path / name]).id)
    assert (tmp_path / name).exists() and not holders(own_home, b"wombat0815")


def test_deleting_an_upload_erases_its_indexes_old_ones_too(store, own_home):
    id, file = upload(store)
    search(None, files=[file])
    say(store, files=[file], user="ann")
    (old := own_home / "documents" / "attached" / "v1-abc").mkdir()
    (old / "index.db").write_text("wombat0815")
    Files(store).delete("ann", id)
    assert not holders(own_home, b"wombat0815")


def test_a_deletion_that_was_killed_is_finished_by_the_next_process(store, own_home, monkeypatch):
    run = drawn(store)
    with monkeypatch.context() as patch:
        patch.setattr(Uses, "erase_unused", lambda _: None)
        store.delete_conversation(run.id)
    Store(default_store())
    assert not holders(own_home, b"numbat")


def test_rows_that_moved_between_pages_leave_no_copy(store, own_home):
    chance = random.Random(1)
    ids = [say(store).id for _ in range(40)]
    with store.database.transaction():
        for position in range(100, 1500):
            id = chance.choice(ids)
            text = f"<{id[:5]}>" * chance.choice([5, 20, 60, 150])
            store.database.query("INSERT INTO surehand_events VALUES (?, ?, ?)", [id, position, text])
    for id in ids:
        store.delete_conversation(id)
        assert not holders(own_home, f"<{id[:5]}>".encode())


@pytest.mark.parametrize("format", ["events", "openai"])
@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE surehand_events SET data = '{' WHERE run = ?",
        "UPDATE surehand_events SET data = '[]' WHERE run = ?",
        "UPDATE surehand_events SET data = '{}' WHERE run = ?",
        "DELETE FROM surehand_events WHERE run = ?",
        "UPDATE surehand_runs SET start = 'x' WHERE id = ?",
        "UPDATE surehand_runs SET created = 'x' WHERE id = ?",
        "UPDATE surehand_runs SET question = CAST(x'ff' AS TEXT) WHERE id = ?",
    ],
)
def test_a_damaged_row_spoils_no_other(store, capsys, damage, format):
    _, bad, _ = (say(store) for _ in range(3))
    with closing(sqlite3.connect(default_store(), isolation_level=None)) as db:
        db.execute(damage, [bad.id])
    assert main(["runs", "export", "--format", format]) == 1
    out, err = capsys.readouterr()
    assert len(list(map(json.loads, out.splitlines()))) == 2 and f"Run {bad.id} is damaged" in err
    main(["runs"])
    assert len(capsys.readouterr().out.splitlines()) == 3
    assert main(["runs", "delete", bad.id]) == main(["runs", "export"]) == 0


def test_an_export_reads_each_event_once(store, capsys, monkeypatch):
    run = None
    for _ in range(20):
        run = say(store, after=run)
    read, read_event = [], turns.read_event
    monkeypatch.setattr(turns, "read_event", lambda data: read.append(data) or read_event(data))
    assert main(["runs", "export", "--format", "openai"]) == 0
    assert len(read) == 20 * len(run.events)
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["messages"] == run.to_openai()


def test_a_search_of_a_folder_passes_over_uploads(store, tmp_path, monkeypatch):
    monkeypatch.setenv("SUREHAND_FILES", str(tmp_path / "docs" / "kept"))
    upload(store)
    (tmp_path / "docs" / "notes.txt").write_text("Nothing here.")
    assert not load_tool("documents", folder=tmp_path / "docs", embedding_model=None)("wombat0815").passages


def test_postgres_upgrades_and_erases(database, own_home):  # noqa: F811
    import psycopg

    with psycopg.connect(database) as connection:
        for statement in MIGRATIONS[0]:
            connection.execute(statement)
        connection.execute("CREATE TABLE surehand_schema AS SELECT 1 AS version")
        record = json.dumps((old := File(b"an old bilby")).record())
        connection.execute("INSERT INTO surehand_files VALUES ('old', 'ann', 1, %s)", [record])
    with closing(Store(database)) as store:
        id, file = upload(store)
        first = drawn(store, files=[file, old], user="ann")
        second = say(store, after=first)
        store.delete(first.id)
        assert store.load(second.id).to_openai() == second.to_openai() and file.path.exists()
        store.delete_conversation(first.id, "ann")
        assert not store.runs() and not Uploads(store).find(id, "ann")
    assert not any(holders(own_home, secret) for secret in (b"wombat0815", b"bilby", b"numbat"))
