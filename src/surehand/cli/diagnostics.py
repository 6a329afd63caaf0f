"""The checks of `surehand doctor`. Each returns what it found, or raises a `SurehandError`."""

import os
import platform
import re
import shutil
from collections.abc import Callable
from pathlib import Path

import psutil

from ..models import EmbeddedModel, resolve_model
from ..models.embedded import llama
from ..models.embedded.build import build_engine
from ..models.embedded.machine import default_threads
from ..models.weights.library import default_name, installed
from ..models.weights.presets import DEFAULTS
from ..store.runs import default_store
from ..support.errors import SurehandError
from ..support.files import home
from ..support.folders import data_folder
from ..support.media_files import settle
from ..support.threads import wait

__all__ = ["build_engine", "checks"]

_FASTER = {
    "avx512f": "AVX512",
    "avx_vnni": "AVX_VNNI",
    "amx_int8": "AMX_INT8",
    "asimddp": "DOTPROD",
    "i8mm": "MATMUL_INT8",
}


def checks(model_name: str | None) -> dict[str, Callable[[], str]]:
    return {
        "machine": _machine,
        "storage": lambda: _writable(home()),
        "data": _data,
        "engine": _engine,
        "model": lambda: _model(model_name),
    }


def _machine() -> str:
    memory = psutil.virtual_memory().available / 1e9
    return f"{platform.system()} {platform.machine()}, {default_threads()} threads, {memory:.1f} GB of memory available"


def _writable(folder: Path) -> str:
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise SurehandError(f"{folder} is not a writable folder. Set SUREHAND_HOME to one.")
    return f"{folder}, {shutil.disk_usage(existing).free / 1e9:.0f} GB free"


def _data() -> str:
    """What an earlier release left in the cache is moved first, so that this line is true."""
    report = _writable(data_folder())
    default_store()
    settle()
    return report


def _unused_features(used: list[str]) -> list[str]:
    cpuinfo = Path("/proc/cpuinfo")
    if not cpuinfo.exists():
        return []
    flags = cpuinfo.read_text().split()
    return [name for flag, name in _FASTER.items() if flag in flags and name not in used]


def _engine() -> str:
    lib = llama.library()
    is_native = llama.library_path() == llama.native_library()
    has_offload = lib.llama_supports_gpu_offload()
    features = re.findall(r"(\w+) = 1", lib.llama_print_system_info().decode())
    origin = "built here" if is_native else "generic wheel"
    lines = [f"llama.cpp {llama.BUILD}, {origin}: {' '.join(features)}"]
    lines.append("GPU offload is on." if has_offload else "No GPU offload.")
    if unused := _unused_features(features):
        lines.append(f"This CPU has {', '.join(unused)}, which this build leaves unused.")
    if not is_native:
        lines.append("For a build that is tuned to this CPU: surehand doctor --build (needs cmake and a C++ compiler)")
    if shutil.which("nvidia-smi") and not has_offload:
        lines.append("For the NVIDIA GPU: CMAKE_ARGS=-DGGML_CUDA=ON surehand doctor --build")
    return "\n".join(lines)


def _model(chosen: str | None) -> str:
    model = resolve_model(chosen)
    name = getattr(model, "name", None)
    if isinstance(model, EmbeddedModel):
        name = name or default_name() or DEFAULTS[0]
        if not (installed(name) or Path(name).expanduser().exists()):
            return f"{name} is not downloaded yet. The first run fetches it, as does `surehand models pull`."
        model = EmbeddedModel(name)
    wait(model.load())
    return f"{getattr(model, 'name', name)} is ready, with {model.context:,} tokens of context"
