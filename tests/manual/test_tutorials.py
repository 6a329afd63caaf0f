"""Both notebooks, through their real Jupyter kernels, on the real 350M."""

import json
import re
import runpy
import shutil
from pathlib import Path

import nbformat
import pytest
from conftest import DOWNLOADS
from nbclient import NotebookClient

from surehand.models.weights.library import fetch, fetch_checkpoint, installed

TUTORIALS = Path(__file__).parents[2] / "tutorials"
NAMES = ["python", "javascript"]


@pytest.fixture(scope="module")
def weights():
    with pytest.MonkeyPatch.context() as patch:  # the checkpoint that the test of tuning downloads too
        patch.setenv("SUREHAND_HOME", str(DOWNLOADS))
        return installed("granite-350m") or fetch(str(fetch_checkpoint("granite-350m")))


@pytest.fixture
def follow(weights, tmp_path, monkeypatch):
    """Execute a notebook as `start.py` would have it. Gives what each numbered section printed."""
    for name, value in runpy.run_path(str(TUTORIALS / "start.py"))["environment"]().items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("SUREHAND_MODEL", str(weights))
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    shutil.copy(TUTORIALS / "sign.png", tmp_path)

    def execute(name):
        notebook, sections = nbformat.read(TUTORIALS / f"{name}.ipynb", 4), [""]
        for cell in notebook.cells if name == "javascript" else ():
            if cell.cell_type == "code":  # Deno may send a cell's last line after its end, which nbclient then drops
                cell.source += "\nawait new Promise((done) => setTimeout(done, 200));"
        NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
        for cell in notebook.cells:
            sections += [""] * len(re.findall(r"^## \d", cell.source, re.MULTILINE))
            sections[-1] += "".join(output.get("text", "") for output in cell.get("outputs", ()))
        print(*sections, sep="\n")
        return sections[1:]

    return execute


def in_order(text, *parts):
    return re.search(".*".join(map(re.escape, parts)), text, re.DOTALL)


@pytest.mark.parametrize("name", NAMES)
def test_a_notebook_is_valid_has_no_outputs_and_names_pages_that_exist(name):
    notebook = nbformat.read(path := TUTORIALS / f"{name}.ipynb", 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    for page in re.findall(r"docs/[\w-]+\.md", path.read_text("utf-8")):
        assert (TUTORIALS.parent / page).is_file()


@pytest.mark.real
@pytest.mark.parametrize("name", NAMES)
def test_a_tutorial_does_what_it_says(name, follow, tmp_path):
    first, chain, rewording, strategies, pictures, approval, measuring = follow(name)
    assert in_order(first, "> opening_hours", "Hillside", "< ", "20:00", "\n", "11:00")
    assert in_order(chain, "> find_book", "Dracula", "> due_date", "B-204", "14 March", "\n", "14")
    assert in_order(rewording, "B-317", "22 April", "B-562", "30 June")
    assert in_order(strategies, "Thought:", "> calculator", "< 805", "[answered]", "805")
    assert in_order(pictures, "> ocr", "< Closed on Friday", "[answered]", "Friday")
    if name == "python":
        assert in_order(approval, "[paused] reserve_book", "Reserved: []", "[answered]", "Reserved: ['B-317']")
        results = (tmp_path / "surehand-eval" / "results.jsonl").read_text("utf-8").splitlines()
        assert len(results) == 3 and sum(not json.loads(result)["problems"] for result in results) >= 2
    else:
        assert in_order(approval, "[paused] write_file", "Files: none", "[answered]", "Files: todo.txt")
        assert re.search("[23] of 3 solved\nThe server has stopped", measuring)
