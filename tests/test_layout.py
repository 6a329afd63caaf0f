import ast
import importlib.util
import subprocess
import sys
from pathlib import Path

import surehand
from surehand import bridges, events, models, server, store, strategies

ROOT = Path(surehand.__file__).parent
LAYERS = [
    {"core"},
    {"formats", "policy"},
    {"strategies", "models", "store", "bridges"},
    {"agent"},
    {"toolbox", "evals"},
    {"server", "tuning"},
    {"cli"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}


def test_imports_point_one_way():
    for path in ROOT.glob("*/**/*.py"):
        parts = path.relative_to(ROOT).parts
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                target = importlib.util.resolve_name(
                    "." * node.level + (node.module or ""), ".".join(["surehand", *parts[:-1]])
                )
                other = [*target.split("."), parts[0]][1]
                assert other == parts[0] or RANK[other] < RANK[parts[0]], f"{path} imports {target}"


def test_import_loads_nothing_heavy():
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import sys; from surehand import *; print(*sys.modules)"], text=True
    )
    assert not {"pydantic", "numpy", "httpx", "jinja2", "llguidance"} & set(loaded.split())


def test_public_surface():
    assert " ".join(surehand.__all__) == (
        "Agent Audio Call Context File Image Message ModelError Run SurehandError Tool ToolError UsageError "
        "load_tool load_tools tool tool_names"
    )
    assert " ".join(models.__all__) == "EmbeddedModel Model RemoteModel Reply Request ScriptedModel TransformersModel"
    assert (
        " ".join(events.__all__)
        == "CallFinished CallStarted Compacted Decided Ended Event HandedOver Nested Notice Said Text Usage"
    )
    assert " ".join(strategies.__all__) == "Action Execute Finish Generate Note functions"
    assert " ".join(store.__all__) == "Store StoreError Summary"
    assert " ".join(bridges.__all__) == "mcp_tools openapi_tools"
    assert " ".join(server.__all__) == "Limits Offer Workers create_app hub_tools"
