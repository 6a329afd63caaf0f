"""From a model's name to its files on this machine. A model that is here already needs no network and no converter."""

import logging
import re
from itertools import pairwise
from pathlib import Path

from ...support.errors import ModelError, UsageError, suggest
from ...support.files import atomic, explain_disk_errors, home
from .gguf_names import is_draft, is_model
from .presets import DEFAULTS, PRESETS
from .storage import folder_of, gguf_in

_REPO = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?::([\w.-]+))?")
log = logging.getLogger("surehand")


def _existing_path(name: str) -> Path | None:
    """A preset wins over a file of the same name."""
    if name in PRESETS:
        return None
    path = Path(name).expanduser()
    return path if path.exists() else None


def _sources(name: str) -> tuple[str, ...]:
    return PRESETS[name].sources if name in PRESETS else (name,)


def check_name(name: str) -> None:
    if name in PRESETS or _existing_path(name):
        return
    names_hub_file = ":" in name[2:]  # the colon of a Windows drive comes earlier
    is_file_name = name.endswith((".gguf", ".safetensors")) and not names_hub_file
    if is_file_name or name.startswith((".", "/", "~")):
        raise UsageError(f"There is no model at {name}. Check the path.")
    if not _REPO.fullmatch(name):
        raise UsageError(
            f"{name!r} is no preset, path, OWNER/REPOSITORY or http:// URL of a model. {suggest(name, PRESETS)}"
        )


def folders(name: str) -> list[Path]:
    return [folder_of(source) for source in _sources(name)]


def installed(name: str) -> Path | None:
    for folder in folders(name):
        if file := gguf_in(folder):
            return file
    return None


def default_name() -> str | None:
    """The model that an earlier run settled on."""
    record = home() / "default-model"
    if not record.is_file():
        return None
    name = record.read_text(errors="replace").strip()
    return name if name in PRESETS else None


def fetch(name: str | None) -> Path:
    """The GGUF file for a name, downloaded and converted if need be. Needs no network the second time."""
    if name is None:
        name = default_name()
    if name is None:
        return _choose_default()
    if path := _existing_path(name):
        return _local_gguf(path)
    if found := installed(name):
        return found
    from .downloads import download_gguf  # noqa: PLC0415 - slow: httpx and gguf

    return download_gguf(_sources(name))


def _choose_default() -> Path:
    """The first of the defaults that the hub gives."""
    from .hub import Refused  # noqa: PLC0415 - slow: httpx

    for name, following in pairwise(DEFAULTS):
        try:
            path = fetch(name)
        except Refused:
            log.warning("The hub refused %s, so the default model is %s.", name, following)
        except ModelError:
            if not installed(following):
                raise
            return fetch(following)  # offline: use what is here, and ask the hub another time
        else:
            _record_default(name)
            return path
    path = fetch(DEFAULTS[-1])
    _record_default(DEFAULTS[-1])
    return path


def _record_default(name: str) -> None:
    with explain_disk_errors(home()), atomic(home() / "default-model") as scratch:
        scratch.write_text(name)


def _local_gguf(path: Path) -> Path:
    """`path` is a GGUF file, a folder that holds one, or a checkpoint's folder or file."""
    if path.is_file() and path.suffix != ".safetensors":
        return path
    folder = path if path.is_dir() else path.parent
    ready = [file for file in sorted(folder.glob("*.gguf")) if is_model(file.name)]
    ready = [file for file in ready if not is_draft(file.name)] or ready
    if len(ready) == 1 and path.is_dir():
        return ready[0]
    if not any(folder.glob("*.safetensors")):
        raise ModelError(f"{folder} holds {len(ready)} GGUF files and no safetensors. Name one model file.")
    from .copies import converted_copy  # noqa: PLC0415 - slow: gguf

    return converted_copy(folder)


def fetch_checkpoint(name: str) -> Path:
    """The folder of a model's safetensors checkpoint, which training needs."""
    check_name(name)
    if path := _existing_path(name):
        if not any(path.glob("*.safetensors")):
            raise UsageError(f"{name} is no folder of safetensors weights. Name the checkpoint, not a GGUF file.")
        return path.resolve()
    from .downloads import download_checkpoint  # noqa: PLC0415 - slow: httpx and gguf

    repo, _, _ = _sources(name)[-1].partition(":")
    return download_checkpoint(repo)
