"""What an earlier release kept in the cache folder moves to the data folder."""

import errno
import hashlib
import itertools
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from conftest import DATA
from store.test_store import effects, make

from surehand import Agent, File
from surehand.models import ScriptedModel
from surehand.store import Store, StoreError
from surehand.store.runs import default_store
from surehand.store.tokens import Tokens
from surehand.store.uploads import Uploads
from surehand.support.folders import data_folder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, no variable names the data folder")
PAUSED, UPLOAD, SECRET = "107c2f5b0ab9c60f", "ab" * 16, "surehand_old"
MEDIA = hashlib.sha256(b"old media").hexdigest()[:24] + ".txt"


def use_home(monkeypatch, folder):
    monkeypatch.delenv("SUREHAND_HOME", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / "data"))
    return folder / "cache" / "surehand"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    return use_home(monkeypatch, tmp_path)


def record(path):
    return {"kind": "file", "handle": f"file_{len(path.name)}", "name": "a.txt", "path": str(path)}


def write_old_home(cache, store=None):
    """A paused run, a run with media, an upload and a token, as a server that was killed while writing left them."""
    upload, media = cache / "files" / "uploads" / f"{UPLOAD}.txt", cache / "files" / MEDIA
    upload.parent.mkdir(parents=True)
    upload.write_bytes(b"old upload")
    media.write_bytes(b"old media")
    (cache / "default-model").write_text("tiny")
    message = {"role": "user", "text": "Look.", "calls": [], "files": [record(media), record(upload)]}
    start = {"agent": "", "user": "li", "setup": {}, "messages": []}
    rows = {
        "runs": ["withfiles", "withfiles", "li", 1.0, "running", "Look.", "", json.dumps(start)],
        "events": ["withfiles", 0, json.dumps({"version": 1, "type": "said", "message": message})],
        "files": [UPLOAD, "li", 1.0, json.dumps(record(upload))],
        "tokens": [hashlib.sha256(SECRET.encode()).hexdigest(), "li", 1.0, "null", 120],
    }
    live = cache.parent / "live.db"
    with closing(sqlite3.connect(live, isolation_level=None)) as db:
        db.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL; PRAGMA cache_size = 1")
        db.executescript((DATA / "runs-1.sql").read_text("utf-8"))
        for table, row in rows.items():
            db.execute(f"INSERT INTO surehand_{table} VALUES ({', '.join('?' * len(row))})", row)
        db.execute("BEGIN")
        db.execute("UPDATE surehand_runs SET question = ?", ["uncommitted" * 20_000])
        for suffix in ("", "-wal"):
            shutil.copy(f"{live}{suffix}", f"{store or cache / 'runs.db'}{suffix}")


def check_is_whole(cache, others=0):
    with closing(Store(default_store())) as store:
        assert [path.name for path in cache.iterdir()] == ["default-model"]
        shutil.rmtree(cache)
        assert len(store.runs()) == 2 + others and store.summary(PAUSED).question == "Go."
        assert store.load(PAUSED).pending
        owner = Tokens(store).find(SECRET).name
        assert store.summary("withfiles").owner == owner
        assert Uploads(store).find(UPLOAD, owner).path.read_bytes() == b"old upload"
        files = store.load("withfiles").messages[0].files
        assert [file.path.read_bytes() for file in files] == [b"old media", b"old upload"]
        assert store.events("withfiles")[0]["message"]["files"][0]["path"] == str(data_folder() / "files" / MEDIA)
        paths = [data_folder(), *data_folder().rglob("*")]
        assert not [path for path in paths if path.stat().st_mode & 0o077 or path.suffix == ".tmp"]


def write_new_store(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("SUREHAND_HOME", str(data_folder()))
        with closing(Store(default_store())) as store:
            Agent(ScriptedModel(["Hi."]), store=store).run("Hello.", user="li")
            return Tokens(store).create("li")


def test_a_paused_run_is_approved_after_the_move(cache):
    write_old_home(cache)
    assert b"uncommitted" in (cache / "runs.db-wal").read_bytes()
    check_is_whole(cache)
    assert make(data_folder()).resume(PAUSED, approve=True).answer == "All done."
    assert effects(data_folder()) == ["pay 5"]


def open_and_die(step, across):
    """In a child process, which ends without cleaning up at its `step`th change to a file or a database."""
    steps, replace, connect = itertools.count(), os.replace, sqlite3.connect

    def tick():
        if next(steps) == step:
            os._exit(9)

    def audit(event, _):
        if event in ("os.rename", "os.remove", "os.rmdir"):
            tick()

    def replace_across(source, target):
        if Path(source).parent != Path(target).parent:
            raise OSError(errno.EXDEV, "Invalid cross-device link")
        replace(source, target)

    def traced(*args, **options):
        connection = connect(*args, **options)
        connection.set_trace_callback(lambda sql: sql.startswith(("COMMIT", "PRAGMA journal_mode")) and tick())
        return connection

    sys.addaudithook(audit)
    sqlite3.connect = traced
    os.replace = replace_across if across else replace
    Store(default_store())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(("across", "merging"), [(False, False), (True, False), (False, True)])
def test_a_move_that_is_killed_at_any_step_is_finished_later(tmp_path, monkeypatch, across, merging):
    for step in itertools.count():
        cache = use_home(monkeypatch, tmp_path / str(step))
        write_old_home(cache)
        if merging:
            write_new_store(monkeypatch)
        if not (child := os.fork()):
            try:
                open_and_die(step, across)
                os._exit(0)
            finally:
                os._exit(1)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        check_is_whole(cache, others=merging)
        if code != 9:
            break
    assert code == 0 and step > 6


def test_two_processes_move_at_once(cache):
    write_old_home(cache)
    code = "from surehand.store.runs import *; print(flush=True); input(); print(len(Store(default_store()).runs()))"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    both = [subprocess.Popen([sys.executable, "-c", code], **pipes) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        print(file=process.stdin, flush=True)
    assert [process.communicate(timeout=60)[0] for process in both] == ["2\n", "2\n"]
    check_is_whole(cache)


def test_two_tokens_of_one_name_both_stay_with_their_runs(cache, monkeypatch):
    write_old_home(cache)
    newer = write_new_store(monkeypatch)
    store = Store(default_store())
    assert [Tokens(store).find(secret).name for secret in (newer, SECRET)] == ["li", "li-2"]
    assert [run.question for run in store.runs(owner="li")] == ["Hello."]


def test_a_run_that_went_on_differently_in_both_stores_is_kept_aside(cache):
    write_old_home(cache)
    data_folder().mkdir(parents=True)
    with closing(sqlite3.connect(data_folder() / "runs.db")) as db:
        db.executescript((DATA / "runs-1.sql").read_text("utf-8").replace('"text": "Go."', '"text": "Stop."'))
    assert Store(default_store()).load(PAUSED).messages[0].text == "Stop."
    assert Store(data_folder() / "runs-2.db").load(PAUSED).messages[0].text == "Go."


def test_another_store_still_finds_its_files_and_can_erase_them(cache, tmp_path):
    write_old_home(cache, store=tmp_path / "own.db")
    Store(tmp_path / "own.db").close()
    shutil.rmtree(cache)
    store = Store(tmp_path / "own.db")
    files = store.load("withfiles").messages[0].files
    assert [file.path.read_bytes() for file in files] == [b"old media", b"old upload"]
    store.delete_conversation("withfiles")
    assert not any(file.path.exists() for file in files) and not Uploads(store).find(UPLOAD, "li")


def test_the_old_path_still_names_the_store(cache):
    write_old_home(cache)
    for _ in range(2):
        assert Tokens(Store(cache / "runs.db")).find(SECRET)
    check_is_whole(cache)


def test_a_store_that_an_older_program_has_open_is_not_taken_from_it(cache):
    write_old_home(cache)
    with closing(sqlite3.connect(cache / "runs.db")) as db:
        db.execute("SELECT 1 FROM surehand_runs").fetchall()
        with pytest.raises(StoreError, match="Stop the older Surehand"):
            default_store()
    check_is_whole(cache)


def test_a_chosen_home_keeps_everything_and_becomes_private(cache, monkeypatch):
    write_old_home(cache)
    monkeypatch.setenv("SUREHAND_HOME", str(cache))
    assert default_store() == str(cache / "runs.db") and File(b"new").path.parent == cache / "files"
    assert not any(path.stat().st_mode & 0o077 for path in (cache / "files").rglob("*"))
