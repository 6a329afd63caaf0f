"""`surehand doctor`."""

import argparse
import os
import platform
import re
import shutil
from pathlib import Path
from typing import Any

from .. import __version__
from ..models import EmbeddedModel, resolve_model
from ..models.weights.library import default_name, installed
from ..models.weights.presets import DEFAULTS
from ..store.runs import default_store
from ..support.errors import SurehandError
from ..support.files import home
from ..support.folders import data_folder
from ..support.media_files import settle
from ..support.threads import wait

_FASTER = {
    "avx512f": "AVX512",
    "avx_vnni": "AVX_VNNI",
    "amx_int8": "AMX_INT8",
    "asimddp": "DOTPROD",
    "i8mm": "MATMUL_INT8",
}


def register(commands: Any) -> None:
    parser = commands.add_parser("doctor", help="check this machine, the engine and the model")
    parser.add_argument("--model", "-m", help="check this model or server")
    parser.add_argument(
        "--build", action="store_true", help="compile llama.cpp for this machine, and use it from now on"
    )
    parser.set_defaults(command=_doctor)


def _machine(_: argparse.Namespace) -> str:
    import psutil

    from ..models.embedded.machine import default_threads

    memory = psutil.virtual_memory().available / 1e9
    return f"{platform.system()} {platform.machine()}, {default_threads()} threads, {memory:.1f} GB of memory available"


def _writable(folder: Path) -> str:
    existing = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        raise SurehandError(f"{folder} is not a writable folder. Set SUREHAND_HOME to one.")
    return f"{folder}, {shutil.disk_usage(existing).free / 1e9:.0f} GB free"


def _storage(_: argparse.Namespace) -> str:
    return _writable(home())


def _data(_: argparse.Namespace) -> str:
    """What an earlier release left in the cache is moved first, so that this line is true."""
    report = _writable(data_folder())
    default_store()
    settle()
    return report


def _engine(_: argparse.Namespace) -> str:
    from ..models.embedded import llama

    lib, native = llama.library(), llama.library_path() == llama.native_library()
    features = re.findall(r"(\w+) = 1", lib.llama_print_system_info().decode())
    lines = [f"llama.cpp {llama.BUILD}, {'built here' if native else 'generic wheel'}: {' '.join(features)}"]
    lines.append("GPU offload is on." if lib.llama_supports_gpu_offload() else "No GPU offload.")
    flags = cpuinfo.read_text().split() if (cpuinfo := Path("/proc/cpuinfo")).exists() else []
    if unused := [name for flag, name in _FASTER.items() if flag in flags and name not in features]:
        lines.append(f"This CPU has {', '.join(unused)}, which this build leaves unused.")
    if not native:
        lines.append("For a build that is tuned to this CPU: surehand doctor --build (needs cmake and a C++ compiler)")
    if shutil.which("nvidia-smi") and not lib.llama_supports_gpu_offload():
        lines.append("For the NVIDIA GPU: CMAKE_ARGS=-DGGML_CUDA=ON surehand doctor --build")
    return "\n          ".join(lines)


def _model(args: argparse.Namespace) -> str:
    model = resolve_model(args.model)
    name = getattr(model, "name", None)
    if isinstance(model, EmbeddedModel):
        name = name or default_name() or DEFAULTS[0]
        if not (installed(name) or Path(name).expanduser().exists()):
            return f"{name} is not downloaded yet. The first run fetches it, as does `surehand models pull`."
        model = EmbeddedModel(name)
    wait(model.load())
    return f"{getattr(model, 'name', name)} is ready, with {model.context:,} tokens of context"


def _doctor(args: argparse.Namespace) -> int:
    if args.build:
        from ..models.embedded.build import build_engine

        build_engine()
    print(f"surehand  {__version__} on Python {platform.python_version()}")
    failed = False
    for label, check in (
        ("machine", _machine),
        ("storage", _storage),
        ("data", _data),
        ("engine", _engine),
        ("model", _model),
    ):
        try:
            print(f"{label:9} {check(args)}", flush=True)
        except SurehandError as error:
            print(f"{label:9} PROBLEM: {error}")
            failed = True
    return int(failed)
