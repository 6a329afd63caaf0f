"""The file tools read any encoding, change only what they are asked to, and keep out of Surehand's own data."""

import os
import re
import sys

import pytest

from surehand import Agent, ToolError, load_tool
from surehand.models import ScriptedModel

GERMAN = "Die Größe ist 42, bitte größer.\r\nMüller"
CHINESE = "会议在周五举行\r\n请提前申请"
SAVED = [
    (GERMAN, "cp1252"),
    (CHINESE, "gbk"),
    ("員工每年享有十五天帶薪年假\r\n請提前申請", "big5"),
    ("Привет, как дела?\r\nВсё хорошо", "cp1251"),
    *(("\ufeff" + CHINESE, name) for name in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le")),
]


@pytest.fixture
def note(tmp_path, monkeypatch):
    monkeypatch.setenv("SUREHAND_FOLDER", str(tmp_path))
    return tmp_path / "note.txt"


@pytest.mark.parametrize(("text", "encoding"), SAVED)
def test_reading_appending_and_editing_keep_the_bytes(note, text, encoding):
    note.write_bytes(text.encode(encoding))
    shown = load_tool("read_file")("note.txt")
    assert shown == text.removeprefix("\ufeff").replace("\r\n", "\n")
    load_tool("write_file")("note.txt", shown + "!")
    assert note.read_bytes() == f"{text}!".encode(encoding)
    load_tool("write_file")("note.txt", f"\n{text[-3:]}\n", append=True)
    assert note.read_bytes() == f"{text}!\r\n{text[-3:]}\r\n".encode(encoding)
    load_tool("edit_file")("note.txt", "!\n", "?\n\n")
    assert note.read_bytes() == f"{text}?\r\n\r\n{text[-3:]}\r\n".encode(encoding)


def test_one_stray_byte_does_not_garble_the_rest(note):
    note.write_bytes(CHINESE.encode() + b"\xe4")
    load_tool("write_file")("note.txt", "好", append=True)
    assert load_tool("read_file")("note.txt").endswith("请提前申请\ufffd好")


def test_mixed_line_ends_stay(note):
    note.write_bytes(b"a\r\nb\nc\r\n")
    load_tool("write_file")("note.txt", "a\nb\nnew\nc\n")
    assert note.read_bytes() == b"a\r\nb\nnew\r\nc\r\n"


@pytest.mark.parametrize("append", [True, False])
@pytest.mark.parametrize(("text", "encoding"), SAVED[:2])
def test_a_character_that_the_encoding_lacks_is_refused(note, text, encoding, append):
    note.write_bytes(text.encode(encoding))
    with pytest.raises(ToolError, match=f"{encoding}, cannot hold '🐟'"):
        load_tool("write_file")("note.txt", "🐟", append=append)
    assert note.read_bytes() == text.encode(encoding)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes and links")
def test_modes_dates_and_links_survive(note):
    note.write_text("one")
    note.chmod(0o600)
    load_tool("write_file")("note.txt", "two")
    os.utime(note, (1e9, 1e9))
    load_tool("copy_file")("note.txt", "copy.txt")
    copy = note.with_name("copy.txt").stat()
    assert (copy.st_mode & 0o777, copy.st_mtime) == (0o600, 1e9)
    os.link(note, note.with_name("twin.txt"))
    load_tool("write_file")("note.txt", "3")
    assert note.with_name("twin.txt").read_text() == "3"
    note.with_name("link.txt").symlink_to("note.txt")
    with pytest.raises(ToolError, match="lead nowhere"):
        load_tool("move_file")("link.txt", "sub/")


@pytest.mark.parametrize("home", [".", "data/surehand"])
def test_own_data_and_keys_are_out_of_reach(note, tmp_path, monkeypatch, home):
    monkeypatch.setenv("SUREHAND_HOME", str(tmp_path / home))
    (tmp_path / home / "files").mkdir(parents=True)
    (tmp_path / home / "undo").mkdir()
    names = [f"{home}/files/upload.txt", f"{home}/runs.db", f"{home}/undo/a.copy", "server.pem"]
    for name in names:
        (tmp_path / name).write_text("s-31337")
        with pytest.raises(ToolError, match=r"own data|key file"):
            load_tool("read_file")(name)
    assert load_tool("search_files")("31337").startswith("No file matches")
    assert load_tool("list_files")(os.path.dirname(home) or ".") == "nothing"
    with pytest.raises(ToolError, match="own data"):
        load_tool("move_file")(home.partition("/")[0], "other")
    if sys.platform == "linux":
        shown = load_tool("terminal", isolation="bubblewrap")(f"cat {names[0]} {names[1]}; echo ran")
        assert shown.endswith("ran") and "31337" not in shown


def test_a_store_in_the_folder_is_out_of_reach(note, tmp_path):
    Agent(ScriptedModel(["s-31337"]), store=tmp_path / "mine.db").run("?")
    assert "mine.db" not in load_tool("list_files")(".")
    for name in ("mine.db", "mine.db-wal"):
        with pytest.raises(ToolError, match="own data"):
            load_tool("copy_file")(name, "copy.txt")
    if sys.platform == "linux":
        shown = load_tool("terminal", isolation="bubblewrap")("grep -ac 31337 mine.db*; echo ran")
        assert shown.endswith("ran") and not re.search(r":[1-9]", shown)
