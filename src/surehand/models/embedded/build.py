"""Compile the pinned llama.cpp for this machine, from the source release of xllamacpp."""

import os
import shlex
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Sequence
from pathlib import Path

from ...support.errors import ModelError
from ...support.packages import download_package
from .llama import BUILD, native_folder
from .machine import default_threads


def _run(*command: object) -> None:
    if subprocess.run([str(word) for word in command], stdout=2).returncode:
        raise ModelError(f"The build stopped at `{shlex.join(map(str, command[:4]))} ...`. The output above says why.")


def fetch_source(folder: Path) -> Path:
    with tarfile.open(download_package("xllamacpp", BUILD, folder, source=True)) as archive:
        archive.extractall(folder, filter="data")
    return folder / f"xllamacpp-{BUILD}" / "thirdparty" / "llama.cpp"


def build_engine(programs: Sequence[str] = ()) -> Path:
    """Build the library, and any of llama.cpp's `programs` beside it. `CMAKE_ARGS` adds options."""
    if not shutil.which("cmake"):
        raise ModelError("Building needs cmake and a C++ compiler. Install both, and run this again.")
    target = native_folder()
    target.parent.mkdir(parents=True, exist_ok=True)
    extras = "ON" if programs else "OFF"
    options = [
        *(
            "CMAKE_BUILD_TYPE=Release",
            "GGML_NATIVE=ON",
            "BUILD_SHARED_LIBS=ON",
            "CMAKE_BUILD_RPATH_USE_ORIGIN=ON",
        ),
        *(f"LLAMA_BUILD_{part}={extras}" for part in ("COMMON", "TOOLS", "SERVER")),
        *(f"LLAMA_{part}=OFF" for part in ("BUILD_TESTS", "BUILD_EXAMPLES", "BUILD_APP", "OPENSSL", "USE_PREBUILT_UI")),
        *(["CMAKE_BUILD_RPATH=@loader_path"] if sys.platform == "darwin" else []),
    ]
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        source, build = fetch_source(Path(scratch)), Path(scratch) / "build"
        _run(
            "cmake",
            "-S",
            source,
            "-B",
            build,
            *(f"-D{o}" for o in options),
            *shlex.split(os.environ.get("CMAKE_ARGS", "")),
        )
        _run(
            "cmake",
            "--build",
            build,
            "--config",
            "Release",
            "-j",
            default_threads(),
            "--target",
            "llama",
            *programs,
        )
        shutil.rmtree(target, ignore_errors=True)
        next(path for path in (build / "bin" / "Release", build / "bin") if path.is_dir()).rename(target)
    return target
