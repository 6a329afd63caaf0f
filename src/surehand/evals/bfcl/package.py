"""Fetch the `bfcl-eval` wheel once, keep the files that we use, and import its checkers from there."""

import hashlib
import importlib
import sys
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path
from types import ModuleType, SimpleNamespace

from ...support.errors import UsageError
from ...support.files import explain_disk_errors, home
from ...support.packages import download_package

VERSION = "2026.3.23"
SHA256 = "3bb6dfa5f0c68ad403c9ec50b00db2bb3b4cc9b38ab1ff33f48fe30d853d3a0a"  # we run code from this wheel
SETS = {
    "simple": ("simple_python",),
    "multiple": ("multiple",),
    "parallel": ("parallel",),
    "parallel-multiple": ("parallel_multiple",),
    "irrelevance": ("irrelevance",),
    "live": (
        *("live_simple", "live_multiple", "live_parallel", "live_parallel_multiple"),
        *("live_irrelevance", "live_relevance"),
    ),
    "multi-turn": ("multi_turn_base",),
}
"""BFCL's sets of cases, by our name for their category."""

_PREFIXES = (
    *("constants/enums.py", "constants/type_mappings.py", "constants/executable_backend_config.py"),
    *("eval_checker/ast_eval/", "eval_checker/multi_turn_eval/", "data/multi_turn_func_doc/"),
    *(
        f"data/{part}BFCL_v4_{name}.json"
        for names in SETS.values()
        for name in names
        for part in ("", "possible_answer/")
    ),
)


def download(folder: Path) -> Path:
    wheel = download_package("bfcl-eval", VERSION, folder)
    if hashlib.sha256(wheel.read_bytes()).hexdigest() != SHA256:
        raise UsageError(f"{wheel.name} has the wrong checksum. Check which index pip is set to use.")
    return wheel


def root() -> Path:
    """The unpacked package's folder, which appears whole or not at all."""
    target = home() / "bfcl" / VERSION
    if target.is_dir():
        return target
    with explain_disk_errors(target.parent):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            with zipfile.ZipFile(download(Path(scratch))) as archive:
                names = [n for n in archive.namelist() if n.removeprefix("bfcl_eval/").startswith(_PREFIXES)]
                archive.extractall(scratch, names)
            try:
                Path(scratch, "bfcl_eval").rename(target)
            except OSError:
                if not target.is_dir():  # or else another process was first
                    raise
    return target


def load(name: str) -> ModuleType:
    """Import a module of the package, such as `constants.enums`."""
    path = [str(root())]
    if getattr(sys.modules.get("bfcl_eval"), "__path__", None) != path:
        for stale in [key for key in sys.modules if key.partition(".")[0] == "bfcl_eval"]:
            del sys.modules[stale]
        package, models = ModuleType("bfcl_eval"), ModuleType("bfcl_eval.constants.model_config")
        package.__path__ = path
        # The real table imports every vendor's SDK. The checker only asks it if dots in names were replaced.
        vars(models)["MODEL_CONFIG_MAPPING"] = defaultdict(lambda: SimpleNamespace(underscore_to_dot=False))
        sys.modules.update({package.__name__: package, models.__name__: models})
    try:
        return importlib.import_module(f"bfcl_eval.{name}")
    except ModuleNotFoundError as error:
        if (error.name or "").startswith("bfcl_eval"):
            raise UsageError(f"{path[0]} lacks {error.name}. Delete that folder to fetch it anew.") from error
        raise UsageError(
            f"This BFCL category needs the package {error.name}. Install it with `pip install {error.name}`."
        ) from error
