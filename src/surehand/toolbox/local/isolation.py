"""Which isolation this computer offers, and the command that starts a child process inside it."""

import functools
import json
import logging
import os
import platform
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from ...support.errors import UsageError
from ...support.extras import install_command, require
from . import seccomp
from .guest.decoding import DECODER

Isolation = Literal["auto", "bubblewrap", "monty", "none"]
WORK = "/sandbox"
UNISOLATED = " It runs on the user's computer with no isolation."

_GUEST = Path(__file__).with_name("guest")
_BOOT = (
    "import importlib, json, sys; sys.path.insert(0, sys.argv[1]); "
    "guest = importlib.import_module('guest.' + sys.argv[2]); "
    "del sys.path[0]; options = json.loads(sys.argv[3]); sys.argv[:] = ['']; guest.main(**options)"
)
_PROGRAMS = ("bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "include", "pyvenv.cfg")
_SETTINGS = ("/etc/alternatives", "/etc/fonts", "/etc/ld.so.cache", "/etc/localtime")
_NETWORK = ("/etc/resolv.conf", "/etc/hosts", "/etc/ssl/certs", "/etc/pki/tls/certs", "/etc/pki/ca-trust")
_INHERITED = ("PATH", "HOME", "TZ", "SYSTEMROOT", "COMSPEC", "PATHEXT", "USERPROFILE", "APPDATA", "TEMP", "TMP")


def choose(wanted: str, offered: Sequence[str]) -> str:
    """The best of `offered` that works here. One that the user names is checked only when it is used."""
    if wanted not in ("auto", *offered, "none"):
        raise UsageError(f"isolation must be one of auto, {', '.join(offered)} and none, not {wanted!r}.")
    if wanted != "auto":
        return wanted
    if lack := lacking(offered):
        logging.getLogger("surehand").warning("Code and commands would run with no isolation. To get it: %s.", lack)
        return "none"
    return "monty" if bubblewrap_problem() else "bubblewrap"


def lacking(offered: Sequence[str]) -> str:
    """How to get one of these kinds of isolation, if none works."""
    if not (problem := bubblewrap_problem()) or ("monty" in offered and find_spec("pydantic_monty")):
        return ""
    return f"{problem}, or {install_command('code')}" if "monty" in offered else problem


def check(isolation: str) -> None:
    if isolation == "monty":
        require("pydantic_monty", "code")
    elif isolation == "bubblewrap" and (problem := bubblewrap_problem()):
        raise UsageError(f"The sandbox cannot start. To fix that: {problem}.")


@functools.cache
def bubblewrap_problem() -> str:
    """Being installed is not enough: containers and some distributions forbid the namespaces that it needs."""
    if sys.platform != "linux" or platform.machine() not in seccomp.MACHINES:
        return "use Linux on x86-64 or ARM64 with bubblewrap"
    if not shutil.which("bwrap"):
        return "install the system package bubblewrap"
    try:
        with _confined([sys.executable, "-S", "-c", ""], 1 << 20, None, False) as trial:
            said = trial.communicate()[0].decode(errors="replace").strip()
    except OSError as error:
        return f"repair bubblewrap ({error})"
    return f"let bubblewrap 0.8 or later make user namespaces ({said[:150]})" if trial.returncode else ""


def start(
    module: str,
    options: dict[str, Any],
    isolation: str,
    folder: Path | None,
    disk: int,
    network: bool = False,
    masked: Iterable[Path] = (),
) -> "subprocess.Popen[bytes]":
    """Call `main` of a guest module. Under bubblewrap, the process ends with the thread that calls this.

    With no `folder`, bubblewrap makes one in memory and lets no further process start. It covers the `masked` paths.
    """
    command = [sys.executable, "-P", "-u", "-c", _BOOT, str(_GUEST.parent), module, json.dumps(options)]
    if isolation == "bubblewrap":
        return _confined(command, disk, folder, network, masked)
    packages = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    return _popen(command, cwd=folder, env=_environment(packages), start_new_session=True)


def _popen(command: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)


def _user_packages() -> list[str]:
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE else []


def _environment(packages: Sequence[str] = ()) -> dict[str, str]:
    """Built from nothing, so that no key gets in."""
    return {name: os.environ[name] for name in _INHERITED if name in os.environ} | {
        "LANG": "C.UTF-8",
        "COLUMNS": "200",  # pandas hides the columns that do not fit
        "PYTHONUTF8": "1",
        "PYTHONIOENCODING": "utf-8:replace",
        "PYTHONPATH": os.pathsep.join([*packages, *_user_packages()]),
        # Each thread and arena reserves address space, which the memory limit counts.
        **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX"], "1"),
        "ARROW_DEFAULT_MEMORY_POOL": "system",
    }


def _readable(network: bool) -> list[str]:
    """Programs and libraries, and never a whole prefix: that may be a project's folder, or hold /usr/src/app."""
    interpreters = (Path(sys.executable).resolve(), Path(getattr(sys, "_base_executable", sys.executable)))
    prefixes = ["/", "/usr", "/usr/local", sys.base_prefix, *(str(p.parent.parent) for p in interpreters), sys.prefix]
    paths = [os.path.join(prefix, name) for prefix in prefixes for name in _PROGRAMS]
    paths += [*_SETTINGS, *(_NETWORK if network else ()), *_user_packages(), str(_GUEST), str(DECODER)]
    return list(filter(os.path.exists, dict.fromkeys(paths)))


def _confined(
    command: list[str], disk: int, folder: Path | None, network: bool, masked: Iterable[Path] = ()
) -> "subprocess.Popen[bytes]":
    work = str(folder or WORK)
    flags = ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL", "--hostname", "sandbox"]
    flags += ["--die-with-parent", "--new-session", *["--share-net"] * network, "--proc", "/proc", "--dev", "/dev"]
    flags += ["--size", str(disk), "--tmpfs", "/tmp"]
    flags += ["--bind", work, work] if folder else ["--size", str(disk), "--tmpfs", work]
    flags += [word for path in _readable(network) for word in ("--ro-bind", path, path)]
    for own in sorted(map(str, filter(Path.exists, masked)), reverse=True):  # the inner one first
        flags += ["--tmpfs", own, "--remount-ro", own] if os.path.isdir(own) else ["--ro-bind", os.devnull, own]
    flags += [word for path in ("/proc", "/dev", "/") for word in ("--remount-ro", path)]
    path = f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin"
    with tempfile.TemporaryFile() as rules:
        rules.write(seccomp.program(platform.machine(), processes=folder is not None, network=network))
        rules.seek(0)
        return _popen(
            [shutil.which("bwrap") or "bwrap", *flags, "--chdir", work, "--seccomp", str(rules.fileno()), *command],
            env=_environment() | {"HOME": "/tmp", "PATH": path},  # also bubblewrap's own, which /proc shows
            pass_fds=[rules.fileno()],
            start_new_session=True,
        )
