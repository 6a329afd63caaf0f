"""The manual runs: a page's blocks in order, in one folder and one namespace.

`<!-- not run: REASON -->` on the line above a block leaves it only compiled or parsed.
"""

import json
import logging
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
import uvicorn
from doc_pages import PAGES, ROOT, anchors, blocks, commands, links
from doc_reader import allow_only, furnish, stand_in_for_models
from serving import serving

from surehand import Agent, Run
from surehand.bridges import mcp_tools
from surehand.cli import build_parser, main
from surehand.evals.cases import read_cases
from surehand.server import create_app

EXTRAS = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]
PROSE = ("", "text", "mermaid")
DOWNLOADS_MODELS = {"media.md"}
CHEAP = ("run", "runs", "serve", "tokens", "tools", "eval")  # the other commands download, train or wait for input


class Reader:
    """Follows a page. Each method takes the code of a block in its language."""

    def __init__(self, server, capsys):
        self.server, self.capsys, self.names = server, capsys, {"__name__": "__main__"}

    def follow(self, block):
        code = re.sub(r"http://(127\.0\.0\.1|localhost):9000", self.server.url, block.code)
        code = code.replace("~/", "./").replace("/path/to/", "./")
        if block.language in ("python", "sh", "toml", "json"):
            getattr(self, block.language)(code, run=not block.excuse)
        else:
            assert block.excuse or block.language in PROSE, f"Nothing checks {block.language}. Mark it as not run."

    def python(self, code, run):
        compiled = compile(code, "block", "exec")
        if run:
            exec(compiled, self.names)
            printed = self.capsys.readouterr().out
            for promised in re.findall(r"# prints: (.+)", code):
                assert re.search(".*".join(map(re.escape, promised.split("…"))), printed), printed
            for found in self.names.values():
                assert not isinstance(found, Run) or found.status == "answered", found.reason

    def sh(self, code, run):
        subprocess.run(["sh", "-n"], input=code, encoding="utf-8", check=True)
        for variables, words in commands(code):
            program, line = Path(words[0]).name if words else "", " ".join(words)
            with pytest.MonkeyPatch.context() as patch:
                for name, value in variables.items():
                    patch.setenv(name, value)
                if program == "surehand" or " -m surehand " in line:
                    self.surehand(words[1 if program == "surehand" else words.index("surehand") + 1 :], run, patch)
                elif program == "curl" and run:
                    assert all(word.startswith(self.server.url) for word in words if "://" in word)
                    said = subprocess.check_output([*words, "--fail", "--silent", "--noproxy", "*"], timeout=60)
                    assert not json.loads(said).get("error")
            for extras in re.findall(r"(?:\.|surehand)\[([\w,]+)\]", line):
                assert set(extras.split(",")) <= EXTRAS.keys()
            for path in re.findall(r"(?<!\S)(?:benchmarks|examples|tests|tutorials)/\S+", line):
                assert (ROOT / path).exists(), path

    def surehand(self, words, run, patch):
        async def return_at_once(*_):
            pass

        if {"--help", "--version"} & set(words):
            return
        build_parser().parse_args(words)
        costly = any(word in ("bfcl", "--temporal") or word.startswith(("benchmarks/", "examples/")) for word in words)
        if run and words[0] in CHEAP and not costly:
            patch.setattr(uvicorn.Server, "serve", return_at_once)
            own_address = ["--host", "127.0.0.1", "--port", "0"] * (words[0] == "serve")
            assert main([*words, *own_address]) == 0, self.capsys.readouterr().err

    def toml(self, code, run):
        tomllib.loads(code)
        if run:
            Path("desk.toml").write_text(code, "utf-8")
            Agent.from_file("desk.toml")

    def json(self, code, run):
        data = json.loads(code)
        if run and "mcpServers" in data:
            with mcp_tools(data) as tools:
                assert tools
        elif run and "ask" in data:
            Path("cases.jsonl").write_text(code, "utf-8")
            assert read_cases(Path("cases.jsonl"))
        elif run:
            upload = self.server.post("/api/files", files={"file": ("a.txt", b"a")}).json()
            answers = [self.server.get("/api/config").json(), self.server.ask("17 * 23?"), upload]
            real = max(answers, key=lambda answer: len(answer.keys() & data.keys()))
            assert data.keys() == real.keys()
            for name, value in data.items():
                assert not isinstance(value, dict) or value.keys() == real[name].keys(), name


def pages(found):
    marks = {name: [pytest.mark.real] for name in DOWNLOADS_MODELS}
    return [pytest.param(page, id=page.relative_to(ROOT).as_posix(), marks=marks.get(page.name, ())) for page in found]


@pytest.mark.parametrize("page", pages(page for page in PAGES if any(b.language not in PROSE for b in blocks(page))))
def test_the_blocks_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("builtins.input", lambda _="": "y")
    monkeypatch.setattr(logging.getLogger("surehand.run"), "disabled", False)  # the command line turns it off
    furnish(monkeypatch)
    model = stand_in_for_models(monkeypatch)
    with serving(create_app(Agent(tools=["calculator"]), store="served.db")) as server:
        if page.name not in DOWNLOADS_MODELS:
            allow_only(urlsplit(server.url).port, monkeypatch)
        reader = Reader(server, capsys)
        for block in blocks(page):
            try:
                reader.follow(block)
                assert not [c.error for asked in model.requests for m in asked.messages for c in m.calls if c.error]
            except (Exception, SystemExit) as error:
                raise AssertionError(f"The block at {page.name}:{block.line} fails.") from error


def test_links_lead_somewhere():
    broken = []
    for page in [*PAGES, *ROOT.glob("tutorials/*.md"), *ROOT.glob("examples/*.md")]:
        for link in map(urlsplit, links(page)):
            target = page.parent / unquote(link.path) if link.path else page
            anchor = unquote(link.fragment)
            if not link.scheme and not (target.exists() and (not anchor or anchor in anchors(target))):
                broken.append(f"{page.relative_to(ROOT)}: {link.geturl()}")
    assert not broken


def test_every_page_can_be_reached_from_the_readme():
    reached = [ROOT / "README.md"]
    for page in reached:
        targets = {(page.parent / urlsplit(link).path).resolve() for link in links(page)}
        reached += [other for other in PAGES if other.resolve() in targets and other not in reached]
    assert set(reached) == set(PAGES)


def test_every_variable_is_documented():
    def variables(paths):
        return {name for path in paths for name in re.findall(r"SUREHAND_[A-Z_]+", path.read_text("utf-8"))}

    assert variables(ROOT.glob("src/**/*.py")) == variables([ROOT / "docs" / "cli.md"])


def test_the_references_are_current(tmp_path):
    (out := tmp_path / "out").mkdir()
    subprocess.run([sys.executable, ROOT / "docs" / "generate", out], env=os.environ | {"COLUMNS": "30"}, check=True)
    written = list(out.iterdir())
    assert len(written) == 3
    for page in written:
        assert (ROOT / "docs" / page.name).read_text("utf-8") == page.read_text("utf-8"), "Run: python docs/generate"
