import io
import json
import os
import signal
import subprocess
import sys

import pytest

from surehand.cli import main

TOOLS = """
import os, sys, time
from surehand import tool

@tool(approval=True)
def send(text: str):
    print("noise")
    os.system("echo child noise")
    return "\\x1b[2Jsent"

@tool
def hang():
    print("hanging", file=sys.stderr, flush=True)
    time.sleep(600)
"""


@pytest.fixture
def command(serve, tmp_path):
    def make(*texts):
        texts = list(texts)

        def respond(request):
            if request.path != "/v1/chat/completions":
                return (200, {"data": [{"id": "m"}]}) if request.path == "/v1/models" else (404, b"")
            return 200, {"choices": [{"message": {"content": texts.pop(0)}}]}

        (tmp_path / "tools.py").write_text(TOOLS)
        return ["--model", f"{serve(respond).url}/v1", "--tools", f"calculator,{tmp_path / 'tools.py'}"]

    return make


def surehand(*words, **options):
    return subprocess.Popen([sys.executable, "-m", "surehand", *words], stdin=-1, stdout=-1, stderr=-1, **options)


def test_answer_on_stdout_and_trace_on_stderr(command, capsys):
    assert main(["run", "go", *command('calculator("6 * 7")', "It is 42.")]) == 0
    assert capsys.readouterr() == ("It is 42.\n", '> calculator(expression="6 * 7")\n< 42\n')


def test_sources_are_in_the_trace_and_in_the_json(command, capsys, tmp_path):
    passage = {"file": "boiler.md", "place": "Warranty", "text": "The warranty lasts 7 years."}
    for flags in ([], ["--json"]):
        options = command("manuals()", "It lasts 7 years.")
        code = f"from surehand import tool\n@tool\ndef manuals():\n    return {{'passages': [{passage}]}}\n"
        (tmp_path / "manuals.py").write_text(code)
        assert main(["run", "How long?", *flags, *options, "--tools", str(tmp_path / "manuals.py")]) == 0
        out, err = capsys.readouterr()
        assert err.endswith("Source: boiler.md, Warranty\n")
    assert json.loads(out)["sources"] == [passage]


@pytest.mark.parametrize(("typed", "code", "calls"), [("y\n", 0, 1), ("\n", 0, 0), ("", 3, 0)])
def test_terminal_asks_for_approval(command, capsys, monkeypatch, typed, code, calls):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    assert main(["run", "go", "--json", *command('send("hi")', "ok")]) == code
    out, err = capsys.readouterr()
    assert len(json.loads(out)["calls"]) == calls
    assert 'Allow send(text="hi")?' in err
    assert "\x1b" not in err


@pytest.mark.parametrize(("typed", "code", "results"), [("Suzhou\n", 0, ["Suzhou"]), ("", 3, [])])
def test_terminal_asks_for_a_result_even_with_yes(command, capsys, monkeypatch, tmp_path, typed, code, results):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    (file := tmp_path / "agent.toml").write_text("tools.human.pause = true")
    assert main(["run", "go", "--json", "--yes", "-a", str(file), *command('human("Where?")', "ok")]) == code
    out, err = capsys.readouterr()
    assert [call["result"] for call in json.loads(out)["calls"]] == results
    assert 'Result of human(question="Where?")' in err and "--yes" not in err


@pytest.mark.parametrize("encoding", ["gbk", "cp1252"])
def test_json_survives_noisy_tools_and_narrow_encodings(command, encoding):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    out, _ = surehand("run", "go", "--json", "--yes", *command('send("🚲")', "完成 🚲"), env=environment).communicate()
    assert json.loads(out)["answer"] == "完成 🚲"
    plain = surehand("run", "go", *command("完成 🚲"), env=environment)
    assert (plain.communicate()[0].strip()[-1:], plain.returncode) == (b"?", 0)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_ends_a_stuck_tool(command):
    process = surehand(
        "run",
        "go",
        "--json",
        *command("hang()"),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    next(line for line in process.stderr if b"hanging" in line)
    process.send_signal(signal.SIGINT)
    out, _ = process.communicate(timeout=60)
    assert (process.returncode, json.loads(out)["status"]) == (130, "cancelled")


def test_exit_codes(command, capsys):
    assert main(["run", "go", "--max-steps", "1", *command('calculator("1")')]) == 4
    assert main(["run", "go", *command("", "", "")]) == 1
    assert main(["run", "go", "--tools", "wether"]) == 2
    assert "Did you mean 'weather'?" in capsys.readouterr().err


def test_chat(command, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("a\n\n/new\nb\n/exit\nc\n"))
    assert main(["chat", *command("one", "two")]) == 0
    assert capsys.readouterr().out == "one\ntwo\n"


def test_listings(capsys, own_home):
    (own_home / "models" / "me--m").mkdir(parents=True)
    (own_home / "models" / "me--m" / "m.gguf").touch()
    assert [
        main(words)
        for words in (
            ["tools"],
            ["models"],
            ["doctor"],
            ["models", "remove", "me/m"],
            ["models", "remove", ".."],
        )
    ] == [0, 0, 0, 0, 2]
    out = capsys.readouterr().out
    assert all(word in out for word in ("weather(city, days?)", "me/m", "smollm3-3b", "doctor --build"))
    assert list((own_home / "models").iterdir()) == []


def test_eval_resumes_compares_and_fails_below_a_threshold(command, tmp_path, capsys):
    cases = tmp_path / "cases.jsonl"
    cases.write_text('{"id": "a", "ask": "x", "answer": ["yes"]}\n{"id": "b", "ask": "y", "answer": ["yes"]}\n')
    words = ["eval", str(cases), "--out", str(tmp_path / "one"), *command("yes", "<script>no")]
    assert main(words) == 0
    assert main([*words, "--fail-under", "60"]) == 1  # the server has no reply left, so this resumed
    assert "&lt;script&gt;no" in (tmp_path / "one" / "report.html").read_text()
    capsys.readouterr()
    main(
        [
            "eval",
            str(cases),
            "--out",
            str(tmp_path / "two"),
            "--compare",
            str(tmp_path / "one"),
            "--json",
            *command("yes", "yes"),
        ]
    )
    assert json.loads(capsys.readouterr().out)["comparison"] == {
        "shared": 2,
        "won": ["b"],
        "lost": [],
        "p_value": 1.0,
    }
