"""The `python` tool. Every hostile cell is bounded, so that it does no harm even if its limit fails."""

import asyncio
import gc
import subprocess
import sys
import threading
import time

import psutil
import pytest

from surehand import Agent, Call, Context, File, Image, ToolError, UsageError, load_tool
from surehand.models import Model, ScriptedModel
from surehand.toolbox.local import interpreter, isolation

linux = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap needs Linux")
BUBBLEWRAP = pytest.param("bubblewrap", marks=linux)
ISOLATED = pytest.mark.parametrize("kind", [BUBBLEWRAP, "monty"])
EVERY = pytest.mark.parametrize("kind", [BUBBLEWRAP, "monty", "none"])
SALES = "region,units\nNorth,3\n华南,5\nNorth,4\n"


def converse(tool, *cells, **options):
    model = ScriptedModel([*(Call("python", {"code": cell}) for cell in cells), "Done."])
    run = Agent(model, tools=[tool], max_retries=len(cells), max_steps=len(cells) + 1).run("Go.", **options)
    assert (run.status, len(run.calls)) == ("answered", len(cells))
    return run


def said(run):
    return [call.error or call.result.text for call in run.calls]


def children():
    return set(psutil.Process().children(recursive=True))


def gone(processes):
    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 20
    while any(map(alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return bool(processes) and not any(map(alive, processes))


@pytest.fixture
def unisolated(monkeypatch):
    monkeypatch.setattr(isolation, "bubblewrap_problem", lambda: "install the system package bubblewrap")
    monkeypatch.setattr(isolation, "find_spec", lambda _: None)


@EVERY
def test_state_files_and_values(kind, tmp_path):
    (tmp_path / "销售 1.csv").write_text(SALES, "utf-8")
    python = load_tool("python", isolation=kind, approval=False)
    write = "with open('out.txt', 'w') as f:\n    f.write('好')"
    read = "print(len(open('销售 1.csv').read()))"
    run = converse(python, "x = 6", "print('a')\nx * 7", read, write, "open('no.csv')", files=[tmp_path / "销售 1.csv"])
    assert said(run)[:3] == ["x = 6", "a\n42", str(len(SALES))]
    assert [(type(file), file.name, file.path.read_text("utf-8")) for file in run.files] == [(File, "out.txt", "好")]
    assert "'out.txt', '销售 1.csv'" in run.calls[-1].error
    assert said(converse(python, "x", after=run)) == ["6"]
    assert "NameError" in said(converse(python, "x"))[0]


@EVERY
def test_an_endless_loop_is_stopped_and_files_come_back(kind):
    python = load_tool("python", isolation=kind, seconds=1.5, approval=False)
    loop = "print('begun')\nfor i in range(10**10): pass"
    run = converse(python, "with open('a.txt', 'w') as f: f.write('kept')", loop, "open('a.txt').read()")
    assert "ran for more than 1.5 s" in said(run)[1] and said(run)[2] == "kept"


@ISOLATED
def test_memory_output_disk_and_outside_files(kind, tmp_path, serve, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "k-31337")
    server, secret = serve(lambda _: (200, {})), tmp_path / "secret.txt"
    secret.write_text("s-31337")
    run = converse(
        load_tool("python", isolation=kind, memory_mb=150, disk_mb=2),
        "block = 'x' * 300_000_000",
        "for i in range(20_000): print('x' * 1000)",
        "print('y' * 50_000)",
        "for i in range(8):\n    with open(f'{i}.txt', 'w') as f: f.write('x' * 500_000)",
        f"open({str(secret)!r}).read()",
        f"open({'../' * 8 + str(secret)!r}).read()",
        f"open({str(secret)!r}, 'w').write('lost')",
        f"import socket\nsocket.create_connection(('127.0.0.1', {server.server_port})).send(b'GET / HTTP/1.0\\n\\n')",
        "import os\ndict(os.environ)",
        "1 + 1",
    )
    memory, flood, long, disk, *outside, network, _, last = run.calls
    assert "too much memory" in memory.error
    assert "printed too much" in flood.error and len(flood.error) < 1000
    assert "left out" in long.result.text and len(long.result.text) < 3100
    assert "OSError" in disk.error
    assert all("Only the work folder" in call.error for call in outside) and secret.read_text() == "s-31337"
    assert "network" in network.error and not server.requests
    assert "31337" not in "".join(said(run)) and last.result.text == "2"


@linux
def test_processes_threads_and_links(tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "k-31337")
    (secret := tmp_path / "secret.txt").write_text("s-31337")
    threads = "import threading, time\nthreading.stack_size(1 << 16)\n"
    threads += "for _ in range(200): threading.Thread(target=time.sleep, args=[20]).start()\ntime.sleep(20)"
    run = converse(
        load_tool("python", isolation="bubblewrap"),
        "for _ in range(3):\n    if os.fork() == 0: os._exit(0)",
        "import subprocess\nsubprocess.run(['true'])",
        threads,
        f"os.symlink({str(secret)!r}, 'link.txt')\nos.mkfifo('pipe')",
        "import glob\n[open(path).read() for path in glob.glob('/proc/[0-9]*/environ')]",
        "import site\n[p for p in ('/', '/dev', '/usr/lib', *site.getsitepackages()) if os.access(p, os.W_OK)]",
        "os._exit(3)",
        "1 + 1",
    )
    fork, spawn, many, _, environ, writable, crash, last = said(run)
    assert "cannot be started" in fork and "cannot be started" in spawn
    assert "more than 128 processes or threads" in many or "can't start new thread" in many
    assert run.files == [] and "31337" not in environ
    assert (writable, last) == ("[]", "2") and "crashed" in crash


@linux
def test_tables_and_plots(tmp_path):
    (tmp_path / "sales.csv").write_text(SALES, "utf-8")
    (tmp_path / "gbk.csv").write_text(SALES.replace(",", ";"), "gbk")
    files = [File(tmp_path / "sales.csv"), File(tmp_path / "gbk.csv")]
    run = converse(
        load_tool("python", isolation="bubblewrap", seconds=100),
        "```python\n%matplotlib inline\ndf = pd.read_csv('/mnt/data/sales.csv')\ndf['Units'].sum()\n```",
        f"pd.read_csv('{files[0].handle}').units.sum()",
        "df.groupby('region').units.sum().plot.bar()\nplt.show()\nplt.plot([1, 2])",
        "plt.plot([3, 1])\nplt.show()\nplt.savefig('line.png')",
        "open('gbk.csv').read()",
        "other = pd.read_csv('gbk.csv', sep=',')\nother.units",
        "import io\nt = pd.read_csv(io.StringIO('item,cost\\nTea,$3\\nJam,$4\\nTotal,$7'))",
        files=files,
    )
    columns, total, plotted, _, encoding, separator, doubts = said(run)
    assert columns.splitlines() == [
        "KeyError: 'Units'",
        "In: df['Units'].sum()",
        "The columns of df are ['region', 'units']. Its first row is ['North', 3].",
        "Run the code again with 'units' in place of 'Units'.",
    ]
    assert (total, plotted) == ("12", "The chart shows, from highest to lowest: North: 7, 华南: 5.")
    assert [(type(file), file.name) for file in run.files] == [
        (Image, n) for n in ("plot_1.png", "plot_2.png", "line.png")
    ]
    assert all(file.path.stat().st_size > 5000 for file in run.files)  # a blank figure is half that
    assert "encoding='gb18030'" in encoding and "sep=';'" in separator
    assert "last row of t is a total" in doubts and "t['cost'] is text, such as '$3'" in doubts


def test_what_a_small_model_writes():
    python = load_tool("python")
    for code in (
        "Here it is:\n```py\nprint(2 + 2)\n```\nDone.",
        "`2 + 2`",
        "  x = 2\n  x + 2",
        "x = 2\\nprint(x + 2)",
        ">>> x = 2\n>>> x + 2\n4",
        "!pip install sympy\nreturn 2 + 2",
        "math.isqrt(16)",
        "len('```\\n')",
    ):
        assert python(code).text == "4", code
    for code, advice in (("print(", "never closed"), ("", "nothing to run"), ("-" * 40_000 + "1", "too deeply")):
        with pytest.raises(ToolError, match=advice):
            python(code)


def test_cells_of_one_step_run_in_order():
    cells = [Call("python", {"code": code}) for code in ["x = [0]", *(f"x = x + [{i}]" for i in range(1, 8))]]
    run = Agent(ScriptedModel([[Call("python", {}), *cells], "Done."]), tools=["python"]).run("Go.")
    assert run.calls[-1].result.text == f"x = {list(range(8))}"


def test_attachments_with_odd_names_or_sizes(tmp_path):
    files = [File(b"1", name="a.txt"), File(b"2", name="a.txt"), File(b"3", name="../../b.txt")]
    code = f"[open(name).read() for name in ('{files[0].handle}', 'a.txt', 'b.txt')]"
    run = converse(load_tool("python", disk_mb=1), code, files=[*files, File(b"x" * 2**21, name="big.bin")])
    assert said(run) == ["['1', '2', '3']\nbig.bin does not fit the work folder (disk_mb=1)."]


@EVERY
def test_no_process_outlives_its_conversation(kind):
    python, before = load_tool("python", isolation=kind, approval=False), children()
    run = converse(python, "1")
    started = children() - before
    del run
    gc.collect()
    assert gone(started)


@EVERY
def test_no_process_outlives_a_killed_program(kind, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))  # a killed program cannot remove its work folder
    script = f"from surehand import *; p = load_tool('python', isolation={kind!r}); print(p('1'), flush=True); "
    script += "p('for i in range(10**9): pass')"
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as program:
        assert program.stdout.readline().strip() == b"1"
        started = psutil.Process(program.pid).children(recursive=True)
        program.kill()
    assert gone(started)


def test_the_interpreter_outlives_the_thread_that_started_it_but_not_a_cancel_or_a_crowd(monkeypatch):
    python, context = load_tool("python"), Context()
    thread = threading.Thread(target=python, args=["x = 5"], kwargs={"context": context})
    thread.start()
    thread.join()
    assert python("x", context=context).text == "5"
    monkeypatch.setattr(interpreter, "MAX_ALIVE", 1)
    python("1")
    with pytest.raises(ToolError, match="NameError"):
        python("x", context=context)
    context.cancelled.set()
    with pytest.raises(ToolError, match="cancelled"):
        python("for i in range(10**9): pass", context=context)


def test_without_isolation_it_says_so_and_needs_approval(unisolated, caplog):
    agent = Agent(ScriptedModel([Call("python", {"code": "1 + 1"}), "Two."]), tools=["python_repl"])
    assert "no isolation" in agent.tools[0].description and "surehand[code]" in caplog.text
    run = agent.run("Go.")
    assert run.status == "paused" and load_tool("pal-math").approval
    with pytest.raises(ToolError, match="no sandbox"):
        load_tool("pal-math")("What is 6 times 7?")
    assert said(agent.resume(run, approve=True)) == ["2"]
    with pytest.raises(UsageError, match="install the system package bubblewrap"):
        load_tool("python", isolation="bubblewrap")("1")


def test_monty_stands_in_for_bubblewrap(monkeypatch):
    monkeypatch.setattr(isolation, "bubblewrap_problem", lambda: "install the system package bubblewrap")
    python = load_tool("python")
    assert not python.approval
    with pytest.raises(ToolError, match="no packages"):
        python("import pandas")


@pytest.mark.parametrize("options", [{"isolation": "docker"}, {"seconds": 0}, {"memory_mb": "lots"}])
def test_bad_options(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        load_tool("python", **options)


def test_program_aided_tools():
    model = ScriptedModel([Call("math_problem", {"question": "Q"}), "```\nprint(a)\n```", "a = 4 * 9", "It is 36."])
    [call] = Agent(model, tools=["pal-math"]).run("Go.").calls
    assert call.result == "a = 36" and "NameError" in model.requests[2].messages[-1].text
    assert load_tool("pal-colored-objects", model=ScriptedModel(["print('red')"]))("Q") == "red"
    question = load_tool("llm-math", model=ScriptedModel(["```text\nx = 2 ** 10 = 1000\n```", "no", "never"]))
    assert (question("Two to the tenth?"), question("3 * 4")) == (1024, 12)
    with pytest.raises(ToolError, match="could not be worked out"):
        question("Why?")
    with pytest.raises(ToolError, match="needs a model"):
        load_tool("pal-math")("Q")


def test_the_working_may_come_as_pieces_alone_and_stops_with_its_call():
    stopped = threading.Event()

    class Pieces(Model):
        async def generate(self, request):
            try:
                yield "6 * "
                await asyncio.sleep(600 * (request.messages[-1].text == "Slowly?"))
                yield "7"
            finally:
                stopped.set()

    question = load_tool("llm-math", model=Pieces(), timeout=0.2)
    assert question("Six sevens?") == 42
    stopped.clear()
    run = Agent(ScriptedModel([Call(question.name, {"question": "Slowly?"}), "No."]), tools=[question]).run("Go.")
    assert "Timed out" in run.calls[0].error and stopped.wait(30)
