"""The models on this machine: `SUREHAND_HOME/models/OWNER--NAME[--QUANT]/`, one GGUF each."""

import hashlib
import logging
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from ...support.errors import ModelError, UsageError, suggest
from ...support.files import atomic, explain_disk_errors, home
from ...support.threads import checkpoint
from .presets import DEFAULTS, PRESETS

if TYPE_CHECKING:
    from .hub import RemoteFile

_REPO = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::([\w.-]+))?")
_PREFERRED = ("Q4_K_M", "Q4_0", "Q4_K_S", "Q5_K_M", "Q8_0", "F16", "")
_CHECKPOINT = re.compile(
    r"model.*\.safetensors(\.index\.json)?|config\.json|tokenizer(_config)?\.json|chat_template\.jinja"
)
log = logging.getLogger("surehand")


def check_name(name: str) -> None:
    if name in PRESETS or Path(name).expanduser().exists():
        return
    if (name.endswith((".gguf", ".safetensors")) and ":" not in name[2:]) or name.startswith((".", "/", "~")):
        raise UsageError(f"There is no model at {name}. Check the path.")
    if not _REPO.fullmatch(name):
        raise UsageError(
            f"{name!r} is no preset, path, OWNER/REPOSITORY or http:// URL of a model. {suggest(name, PRESETS)}"
        )


def _folder(source: str) -> Path:
    return home() / "models" / re.sub("[/:]", "--", source)


def folders(name: str) -> list[Path]:
    return [_folder(source) for source in (PRESETS[name].sources if name in PRESETS else [name])]


def installed(name: str) -> Path | None:
    return next((file for folder in folders(name) for file in sorted(folder.glob("*.gguf"))), None)


def default_name() -> str | None:
    """The model that an earlier run settled on."""
    record = home() / "default-model"
    name = record.read_text(errors="replace").strip() if record.is_file() else None
    return name if name in PRESETS else None


def fetch(name: str | None) -> Path:
    """The GGUF file for a name, downloaded and converted if need be. Needs no network the second time."""
    if name is None and not (name := default_name()):
        return _choose_default()
    if name not in PRESETS and (path := Path(name).expanduser()).exists():
        return _local(path)
    if found := installed(name):
        return found
    from .hub import Refused

    *others, last = PRESETS[name].sources if name in PRESETS else [name]
    for source in others:
        try:
            return _download(source)
        except Refused:
            continue
    return _download(last)


def _choose_default() -> Path:
    from .hub import Refused

    for name, following in zip(DEFAULTS, (*DEFAULTS[1:], None), strict=True):
        try:
            path = fetch(name)
        except ModelError as error:
            if following and isinstance(error, Refused):
                log.warning("The hub refused %s, so the default model is %s.", name, following)
            elif following and installed(following):  # offline: use what is here, and ask the hub another time
                return fetch(following)
            else:
                raise
        else:
            break
    with explain_disk_errors(home()), atomic(home() / "default-model") as scratch:
        scratch.write_text(name)
    return path


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """One process at a time fills a folder; the lock dies with its process."""
    import filelock

    with explain_disk_errors(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(f"{folder}.lock")
        while True:
            try:
                lock.acquire(timeout=0.2)
                break
            except filelock.Timeout:
                checkpoint()
    try:
        for stale in folder.glob("*.tmp"):
            stale.unlink()
        yield
    finally:
        lock.release()


def _download(source: str) -> Path:
    from .hub import download, list_files

    repo, _, quant = source.partition(":")
    folder, files = _folder(source), list_files(repo)
    ready = [file for file in files if file.name.endswith(".gguf") and "mmproj" not in file.name]
    with _locked(folder):
        if found := installed(source):
            return found
        if ready:
            for wanted in [quant] if quant else _PREFERRED:
                fitting = [
                    f
                    for f in ready
                    if f.name.lower().removesuffix(".gguf").endswith(wanted.lower().removesuffix(".gguf"))
                ]
                if whole := [file for file in fitting if not re.search(r"-\d+-of-\d+", file.name)]:
                    return download(min(whole, key=lambda file: len(file.name)), folder)
            raise ModelError(
                f"{repo} has no such single GGUF file. "
                f"Write {repo}:FILE with one of: {', '.join(f.name for f in ready)}."
            )
        from .convert import convert

        checkpoint_folder, target = folder / repo.partition("/")[2], folder / "model.gguf"
        if not _download_checkpoint(files, checkpoint_folder):
            raise ModelError(f"{repo} has neither GGUF nor safetensors weights. Choose another repository.")
        convert(checkpoint_folder, target, quant.upper() or None)
        shutil.rmtree(checkpoint_folder)
        return target


def _download_checkpoint(files: "list[RemoteFile]", folder: Path) -> bool:
    """False if there is none among the files."""
    from .families import family_of, read_json
    from .hub import download

    parts = [file for file in files if _CHECKPOINT.fullmatch(file.name)]
    if not any(file.name.endswith(".safetensors") for file in parts):
        return False
    for file in sorted(parts, key=lambda file: file.size):
        if (path := download(file, folder)).name == "config.json":
            family_of(read_json(path))  # refuse before the weights are fetched
    return True


def fetch_checkpoint(name: str) -> Path:
    """The folder of a model's safetensors checkpoint, which training needs. It is downloaded once, and kept."""
    check_name(name)
    if name not in PRESETS and (path := Path(name).expanduser()).exists():
        if not any(path.glob("*.safetensors")):
            raise UsageError(f"{name} is no folder of safetensors weights. Name the checkpoint, not a GGUF file.")
        return path.resolve()
    from .hub import list_files

    repo = (PRESETS[name].sources[-1] if name in PRESETS else name).partition(":")[0]
    folder = _folder(f"{repo}:checkpoint")
    with _locked(folder):
        whole = folder / "whole"
        loads = (folder / "model.safetensors").exists() or (folder / "model.safetensors.index.json").exists()
        if not (whole.exists() and loads):
            if not _download_checkpoint(list_files(repo), folder):
                raise ModelError(f"{repo} has no safetensors weights. Name the repository of the checkpoint.")
            whole.touch()
    return folder


def _local(path: Path) -> Path:
    if path.is_file() and path.suffix != ".safetensors":
        return path
    source = path if path.is_dir() else path.parent
    ready = [file for file in sorted(source.glob("*.gguf")) if not re.search(r"mmproj|-(?!00001)\d{5}-of-", file.name)]
    if len(ready) == 1 and path.is_dir():
        return ready[0]
    if not any(source.glob("*.safetensors")):
        raise ModelError(f"{source} holds {len(ready)} GGUF files and no safetensors. Name one model file.")
    from .convert import convert

    stamps = [(f.name, f.stat().st_size, f.stat().st_mtime_ns) for f in sorted(source.iterdir()) if f.is_file()]
    folder = _folder(f"local/{source.resolve().name}:{_digest(source.resolve())}")
    target = folder / f"{_digest(stamps)}.gguf"
    with _locked(folder):
        if not target.exists():
            for outdated in folder.glob("*.gguf"):
                with suppress(OSError):  # Windows keeps a file that is in use
                    outdated.unlink()
            convert(source, target)
    return target


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:12]
