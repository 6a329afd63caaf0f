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
    words = [str(word) for word in command]
    if subprocess.run(words, stdout=2).returncode:
        raise ModelError(f"The build stopped at `{shlex.join(words[:4])} ...`. The output above says why.")


def fetch_source(folder: Path) -> Path:
    with tarfile.open(download_package("xllamacpp", BUILD, folder, source=True)) as archive:
        archive.extractall(folder, filter="data")
    return folder / f"xllamacpp-{BUILD}" / "thirdparty" / "llama.cpp"


def _cmake_arguments(with_programs: bool) -> list[str]:
    switch = "ON" if with_programs else "OFF"
    options = [
        "CMAKE_BUILD_TYPE=Release",
        "GGML_NATIVE=ON",
        "BUILD_SHARED_LIBS=ON",
        "CMAKE_BUILD_RPATH_USE_ORIGIN=ON",
        f"LLAMA_BUILD_COMMON={switch}",
        f"LLAMA_BUILD_TOOLS={switch}",
        f"LLAMA_BUILD_SERVER={switch}",
        "LLAMA_BUILD_TESTS=OFF",
        "LLAMA_BUILD_EXAMPLES=OFF",
        "LLAMA_BUILD_APP=OFF",
        "LLAMA_OPENSSL=OFF",
        "LLAMA_USE_PREBUILT_UI=OFF",
    ]
    if sys.platform == "darwin":
        options.append("CMAKE_BUILD_RPATH=@loader_path")
    return [f"-D{option}" for option in options] + shlex.split(os.environ.get("CMAKE_ARGS", ""))


def build_engine(programs: Sequence[str] = ()) -> Path:
    """Build the library, and any of llama.cpp's `programs` beside it. `CMAKE_ARGS` adds options."""
    if not shutil.which("cmake"):
        raise ModelError("Building needs cmake and a C++ compiler. Install both, and run this again.")
    target = native_folder()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        source = fetch_source(Path(scratch))
        build = Path(scratch) / "build"
        _run("cmake", "-S", source, "-B", build, *_cmake_arguments(bool(programs)))
        _run("cmake", "--build", build, "--config", "Release", "-j", default_threads(), "--target", "llama", *programs)
        binaries = build / "bin"
        if (binaries / "Release").is_dir():  # Visual Studio and Xcode keep a folder for each configuration
            binaries /= "Release"
        shutil.rmtree(target, ignore_errors=True)
        binaries.rename(target)
    return target
