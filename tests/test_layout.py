import ast
import graphlib
import importlib.util
import subprocess
import sys
from pathlib import Path

import surehand
from surehand import bridges, events, models, server, store, strategies

ROOT = Path(surehand.__file__).parent
LAYERS = [
    {"support"},
    {"core"},
    {"formats", "policy", "bridges"},
    {"strategies", "models", "store"},
    {"agent"},
    {"toolbox", "evals"},
    {"server", "tuning"},
    {"cli"},
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}
# The documented `Ended.run` and `Context.model` name a type that is built on their own, for type checkers alone.
ANNOTATIONS_ONLY = {("core.events", "core.run"), ("core.context", "core.model")}


def module_name(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


def imports():
    """Each module's imports of Surehand's others, also those inside functions and under TYPE_CHECKING."""
    paths = {module_name(path): path for path in ROOT.glob("*/**/*.py")}
    graph = {name: set() for name in paths}
    for name, path in paths.items():
        package = ".".join(["surehand", *path.relative_to(ROOT).parts[:-1]])
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = importlib.util.resolve_name("." * node.level + (node.module or ""), package).partition(".")[2]
                for alias in node.names:
                    module = f"{base}.{alias.name}".lstrip(".")
                    graph[name] |= {module if module in paths else base} & paths.keys()
    return graph


def test_imports_point_one_way():
    for name, targets in imports().items():
        for target in targets:
            own, other = name.partition(".")[0], target.partition(".")[0]
            assert other == own or RANK[other] < RANK[own], f"{name} imports {target}"


def test_no_modules_import_each_other_in_a_circle():
    graph = imports()
    for name, target in ANNOTATIONS_ONLY:
        graph[name].remove(target)
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(graph)  # a circle raises CycleError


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
        == "CallFinished CallStarted Compacted Decided Ended Event HandedOver Nested Notice Said Text Thought Usage"
    )
    assert " ".join(strategies.__all__) == "Action Execute Finish Generate Note functions"
    assert " ".join(store.__all__) == "Store StoreError Summary"
    assert " ".join(bridges.__all__) == "mcp_tools openapi_tools"
    assert " ".join(server.__all__) == "Limits Offer Workers create_app hub_tools"
