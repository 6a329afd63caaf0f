"""Editing, undoing, and finding what a model names only roughly."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from surehand import Agent, Call, ToolError, load_tool
from surehand.models import ScriptedModel
from surehand.toolbox.local import history


@pytest.fixture
def note(tmp_path, monkeypatch):
    (folder := tmp_path / "work").mkdir()
    monkeypatch.setenv("SUREHAND_FOLDER", str(folder))
    return folder / "note.txt"


def call(name, *arguments, **options):
    return load_tool(f"{name}_file")("note.txt", *arguments, **options)


@pytest.mark.parametrize(
    ("before", "old", "new", "after", "difference"),
    [
        ("a\nport = 80\n", "80", "81", "a\nport = 81\n", "Line 2:\n- port = 80\n+ port = 81"),
        ("8080 80 0.80", "80", "81", "8080 81 0.80", "Line 1:\n- 8080 80 0.80\n+ 8080 81 0.80"),
        ("category\ncat", "cat", "dog", "category\ndog", "Line 2:\n- cat\n+ dog"),
        ("recieved", "ie", "ei", "received", "Line 1:\n- recieved\n+ received"),
        ("a\r\nmilk\r\nb", "milk", "", "a\r\nb", "Line 2:\n- milk"),
        ("a\r\nb\nc\r\nb\r\n", "b\nc", "b\nx\nc", "a\r\nb\nx\r\nc\r\nb\r\n", "Line 2:\n- b\n- c\n+ b\n+ x\n+ c"),
        ("a\rb\r", "b\n", "c\n", "a\rc\r", "Line 2:\n- b\n+ c"),
        ("\tx  =\t1\n", "  x = 1", "  x = 2", "\tx = 2\n", "Line 1:\n- \tx  =\t1\n+ \tx = 2"),
        ("会议在周五举行", "周五", r"\1.*", r"会议在\1.*举行", "Line 1:\n- 会议在周五举行\n+ 会议在\\1.*举行"),
    ],
)
def test_an_edit_changes_one_piece_and_shows_it(note, before, old, new, after, difference):
    note.write_bytes(before.encode())
    assert call("edit", old, new) == f"Changed note.txt.\n{difference}"
    assert note.read_bytes() == after.encode()


@pytest.mark.parametrize(
    ("old", "new", "error"),
    [
        ("Timeout: 30", "x", "nearest text is at line 2.*\ntimeout = 300$"),
        ("timeout = 30", "x", "nearest text is at line 2"),
        ("会议于周五举行", "x", "line 3.*\n会议在周五举行$"),
        ("if a:\n  go()", "if b:\n  go()", "line 4.*\nif a:\n    go\\(\\)$"),
        ("zeppelin", "x", "Read the file"),
        ("host", "x", "2 places(?s:.*)\nLine 1: host = a\nLine 6: host = b$"),
        ("", "x", "old is empty"),
        ("host", "host", "the same"),
        ("host  =  a", "host = a", "the same"),
    ],
)
def test_a_failed_edit_says_what_to_write(note, old, new, error):
    note.write_text(text := "host = a\ntimeout = 300\n会议在周五举行\nif a:\n    go()\nhost = b\n", "utf-8")
    with pytest.raises(ToolError, match=error):
        call("edit", old, new)
    assert note.read_text("utf-8") == text


def test_replacing_all_gives_a_short_result(note):
    note.write_text("a cat\n" * 2000 + "cats")
    result = call("edit", "cat", "dog", replace_all=True)
    assert note.read_text() == "a dog\n" * 2000 + "cats"
    assert result.startswith("Changed note.txt in 2,000 places.") and len(result) < 300 and "1 more, inside" in result


def test_an_edit_never_alters_a_stray_byte(note):
    note.write_bytes(content := "会议在周五举行，请大家提前申请".encode() + b"\xe4")
    with pytest.raises(ToolError, match="would alter"):
        call("edit", "周五", "周六")
    assert note.read_bytes() == content


def test_edits_at_the_same_time_all_land(note):
    note.write_text("a b c d")
    edit = load_tool("edit_file")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda letter: edit("note.txt", letter, letter.upper()), "abcd"))
    assert note.read_text() == "A B C D"


def test_undo_steps_back_through_every_change(note, own_home):
    states = []
    for name, *arguments in [("write", "1"), ("write", "a", True), ("edit", "a", "b"), ("delete",), ("write", "c")]:
        states.append(note.read_bytes() if note.exists() else None)
        call(name, *arguments)
    assert os.listdir(note.parent) == ["note.txt"]
    assert sys.platform == "win32" or not [path for path in own_home.rglob("*") if path.stat().st_mode & 0o077]
    for state in reversed(states):
        call("undo")
        assert (note.read_bytes() if note.exists() else None) == state
    with pytest.raises(ToolError, match="no write, edit or deletion to undo"):
        call("undo")


@pytest.mark.parametrize("change", [("write", "new"), ("edit", "old", "new"), ("delete",)])
def test_undo_never_loses_a_later_edit(note, change):
    note.write_text("old")
    call(*change)
    note.write_text("mine")
    with pytest.raises(ToolError, match="would lose that"):
        call("undo")
    call("move", "kept.txt")
    call("undo")
    assert (note.read_text(), note.with_name("kept.txt").read_text()) == ("old", "mine")


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes and links")
def test_undo_brings_back_binary_files_links_and_folders(note):
    note.write_bytes(b"\0\xff")
    note.chmod(0o750)
    os.utime(note, (1e9, 1e9))
    note.with_name("link").symlink_to("note.txt")
    note.with_name("empty").mkdir()
    for tool in ("delete_file", "undo_file"):
        for name in ("note.txt", "link", "empty"):
            load_tool(tool)(name)
    assert (note.stat().st_mode & 0o777, note.stat().st_mtime) == (0o750, 1e9) and note.with_name("empty").is_dir()
    load_tool("write_file")("link", "text")
    load_tool("undo_file")("link")
    assert note.with_name("link").is_symlink() and note.read_bytes() == b"\0\xff"


def test_undo_names_only_what_its_folder_may_reach(note, tmp_path):
    call("write", "a")
    load_tool("write_file", hidden=True)(".env", "a")
    load_tool("write_file", folder=tmp_path)("outside.txt", "a")
    with pytest.raises(ToolError, match=r"These have one: 'note\.txt'\.$"):
        load_tool("undo_file")("notes.txt")
    for path in ("../outside.txt", ".env"):
        with pytest.raises(ToolError, match=r"outside the folder|hidden"):
            load_tool("undo_file")(path)


def test_nothing_changes_without_a_good_copy(note, own_home, monkeypatch):
    note.write_text("old")
    call("write", "new")
    next(own_home.glob("undo/*.copy")).write_text("ol")
    with pytest.raises(ToolError, match="damaged"):
        call("undo")
    monkeypatch.setattr(history, "MAX_FILE", 2)
    with pytest.raises(ToolError, match="too large to keep a copy"):
        call("delete")
    monkeypatch.setenv("SUREHAND_HOME", str(next(own_home.glob("undo/*.copy"))))
    with pytest.raises(ToolError, match="SUREHAND_HOME"):
        call("write", "newer")
    assert note.read_text() == "new"


def test_the_oldest_copies_go(note, own_home, monkeypatch):
    monkeypatch.setattr(history, "MAX_TOTAL", 2)
    for text in "abcd":
        call("write", text)
    assert sorted(copy.read_text() for copy in own_home.glob("undo/*.copy")) == ["b", "c"]
    for record in own_home.glob("undo/*.json"):
        os.utime(record, (1e9, 1e9))
    call("write", "e")
    assert [copy.read_text() for copy in own_home.glob("undo/*.copy")] == ["d"]


def test_a_model_undoes_with_approval(note):
    note.write_text("old")
    call("delete")
    agent = Agent(ScriptedModel([Call("undo_file", {"path": "note.txt"}), "It is back."]), tools=["undo_file"])
    run = agent.run("Bring note.txt back.")
    assert run.status == "paused" and not note.exists()
    assert agent.resume(run, approve=True).status == "answered" and note.read_text() == "old"


def test_a_write_shows_what_the_file_holds(note):
    assert call("write", "A list").endswith("to note.txt. Its whole content is:\nA list")
    assert "They replace all that it held. It begins:" in call("write", "x" * 500)
    assert "They continue its last line." in call("write", "y", append=True)
    assert "a new file, and not 'note.txt'" in load_tool("write_file")("notes.txt", "z", append=True)


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("budget.csv", "2031/budget.csv"),
        ("2031/Budgte.txt", "2031/budget.csv"),
        ("minutes", "team/minutes-march.md"),
        ("teams", "team"),
        ("会议记录.txt", "team/三月会议记录.md"),
    ],
)
def test_a_wrong_path_gets_the_nearest(note, wrong, right):
    for name in ("2031/budget.csv", "team/minutes-march.md", "team/三月会议记录.md", ".old/budget.csv", "budget.key"):
        (path := note.parent / name).parent.mkdir(exist_ok=True)
        path.touch()
    with pytest.raises(ToolError, match=rf"Did you mean '{right}'\?$"):
        load_tool("read_file")(wrong)


def test_keywords_find_the_nearest_lines(note):
    note.write_text("Lunch is on Friday.\nThe meeting is on Friday.\n会议在周五举行\n", "utf-8")
    search = load_tool("search_files")
    assert search("Friday meetings").splitlines()[1:] == [
        "note.txt:2: The meeting is on Friday.",
        "note.txt:1: Lunch is on Friday.",
    ]
    assert search("周五 会议").splitlines()[1:] == ["note.txt:3: 会议在周五举行"]
    assert search("*.lunch") == "No file matches '*.lunch'."
    assert search("E9917") == "No file matches 'E9917'."
    assert search("quartz zebra vortex") == "No file matches 'quartz zebra vortex'. Try a single word."
