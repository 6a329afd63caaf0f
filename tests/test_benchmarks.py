"""The benchmarks use the package's inner names, which change freely."""

import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[1] / "benchmarks"
SCRIPTS = [path.name for path in sorted(FOLDER.glob("*.py")) if "argparse" in path.read_text("utf-8")]
SCRIPTS.remove("check_clients.py")  # it needs the OpenAI Agents SDK, which no extra has


@pytest.mark.parametrize("script", SCRIPTS)
def test_a_benchmark_starts(script):
    done = subprocess.run([sys.executable, FOLDER / script, "--help"], capture_output=True, text=True, check=False)
    assert done.stdout.startswith("usage:"), done.stderr
