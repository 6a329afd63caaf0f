"""The shell, file and waiting tools."""

import io
import os
import sys

import psutil
import pytest

from surehand import Agent, Call, Context, ToolError, UsageError, load_tool
from surehand.models import ScriptedModel

linux = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap needs Linux")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Beside it lies secret.txt, and links in it lead there."""
    (folder := tmp_path / "work").mkdir()
    (tmp_path / "secret.txt").write_text("s-31337")
    (folder / "notes.txt").write_text("Milk\n会议在周五\n", "utf-8")
    (folder / ".env").write_text("KEY=31337")
    for name, target in {
        "link.txt": tmp_path / "secret.txt",
        "up": tmp_path,
        "new.txt": "../new",
        "loop": "loop",
    }.items():
        (folder / name).symlink_to(target)
    monkeypatch.setenv("SUREHAND_FOLDER", str(folder))
    return folder


def test_file_tools(folder):
    assert load_tool("write_file")("a/b.txt", "one\n").startswith("Wrote 4 characters to a/b.txt.")
    load_tool("write_file")("a/b.txt", "two", append=True)
    load_tool("copy_file")("a/b.txt", "c.txt")
    load_tool("move_file")("c.txt", "a")
    load_tool("file_delete")("a/b.txt")
    assert load_tool("list_directory")("a") == "c.txt"
    assert load_tool("read_file")(str(folder / "a" / "c.txt")) == "one\ntwo"
    assert [load_tool("search_files")(text) for text in ("周五", "C.*")] == ["notes.txt:2: 会议在周五", "a/c.txt"]
    with pytest.raises(ToolError, match="already exists"):
        load_tool("move_file")("a/c.txt", "notes.txt")
    with pytest.raises(ToolError, match=r"no 'a/x/y\.txt'\. 'a' holds: c\.txt"):
        load_tool("read_file")("a/x/y.txt")
    with pytest.raises(UsageError, match="no folder"):
        load_tool("list_files", folder=folder / "missing")()
    assert all(load_tool(name).approval for name in ("write_file", "copy_file", "move_file", "delete_file", "terminal"))


@pytest.mark.parametrize(
    "path",
    ["../secret.txt", "link.txt", "up/secret.txt", "..\\secret.txt", "loop/../link.txt", "new.txt", ".env", "{}"],
)
def test_file_tools_stay_in_their_folder(folder, path):
    path = path.format(secret := folder.parent / "secret.txt")
    for name, arguments in [
        ("read_file", [path]),
        ("list_files", [path]),
        ("write_file", [path, "lost"]),
        ("edit_file", [path, "31337", "lost"]),
        ("undo_file", [path]),
        ("copy_file", [path, "copy.txt"]),
        ("copy_file", ["notes.txt", path]),
        ("move_file", ["notes.txt", path]),
    ]:
        with pytest.raises(ToolError, match=r"outside|hidden"):
            load_tool(name)(*arguments)
    assert secret.read_text() == "s-31337" and not (folder.parent / "new").exists()


def test_links_are_neither_searched_nor_deleted_through(folder):
    assert load_tool("search_files")("31337").startswith("No file matches")
    load_tool("delete_file")("link.txt")
    for path in ("up/secret.txt", ".", ".."):
        with pytest.raises(ToolError):
            load_tool("delete_file")(path)
    assert (folder.parent / "secret.txt").exists() and not os.path.lexists(folder / "link.txt")
    assert load_tool("read_file", hidden=True)(".env") == "KEY=31337"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_pages_and_encodings(folder, encoding):
    text = "".join(f"第{i}行记录\n" for i in range(500))
    (folder / "long.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    load_tool("write_file")("long.txt", "结束", append=True)
    pages = [load_tool("read_file")("long.txt", page) for page in (1, 2)]
    assert "".join(page.removesuffix(f"\n[Page {i} of 2]") for i, page in enumerate(pages, 1)) == text + "结束"


@linux
def test_the_terminal_is_confined(folder, serve, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "k-31337")
    terminal, server = load_tool("terminal", isolation="bubblewrap"), serve(lambda _: (200, {}))
    assert terminal("```sh\nhead -1 notes.txt | tee made.txt\n```") == "Milk" and (folder / "made.txt").exists()
    assert "31337" not in terminal("env; cat /proc/[0-9]*/environ; true")
    assert terminal(r"printf 'a\xb2\xe2b'") == "a\ufffd\ufffdb"
    fetch = f"exec 3<>/dev/tcp/127.0.0.1/{server.server_port} && printf 'GET / HTTP/1.0\\n\\n' >&3 && head -1 <&3"
    for command in ("cat ../secret.txt", "cat link.txt", fetch):
        with pytest.raises(ToolError, match="exit status 1"):
            terminal(command)
    terminal("echo lost > link.txt; true")
    assert not server.requests and (folder.parent / "secret.txt").read_text() == "s-31337"
    assert "200" in load_tool("terminal", network=True)(fetch)


@linux
@pytest.mark.parametrize("kind", ["bubblewrap", "none"])
def test_the_terminal_stops_commands_and_leaves_nothing_running(folder, kind):
    terminal = load_tool("terminal", isolation=kind)
    assert terminal("sleep 21.37 & echo started") == "started"
    with pytest.raises(ToolError, match=r"more than 0\.5 s"):
        load_tool("terminal", isolation=kind, seconds=0.5)("sleep 21.37")
    with pytest.raises(ToolError, match="printed too much"):
        terminal("yes | head -c 20000000")
    with pytest.raises(ToolError, match=r"more than 128 processes|MB of memory"):
        terminal("for i in $(seq 150); do sleep 21.37 & done; wait")
    left = [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", "21.37"]]
    assert not psutil.wait_procs(left, timeout=10)[1]


def test_human(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Oslo\n"))
    assert load_tool("human")("Which\x1b city?") == "Oslo" and capsys.readouterr() == ("", "Which city?\n> ")
    with pytest.raises(ToolError, match="Nobody"):
        load_tool("human")("And?")
    assert load_tool("human", ask=str.upper)("hi") == "HI"
    agent = Agent(
        ScriptedModel([Call("human", {"question": "City?"}), "Oslo."]), tools=[load_tool("human", pause=True)]
    )
    run = agent.run("Go.")
    assert agent.resume(run, results={run.pending[0].id: "Oslo"}).calls[0].result == "Oslo"


def test_sleep():
    sleep, context = load_tool("sleep"), Context()
    context.cancelled.set()
    assert (sleep(0.01), sleep(60, context=context)) == ("Waited 0.01 seconds.", "The wait was cancelled.")
    for seconds in (-1, 301, float("nan")):
        with pytest.raises(ToolError, match="between 0 and 300"):
            sleep(seconds)
