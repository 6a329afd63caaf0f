"""Choose which files of a hub repository make the model, and download them."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from ...support.errors import ModelError
from .convert import convert
from .families import family_of, read_json
from .gguf_names import is_draft, is_model, shards_of, stem
from .hub import Refused, download, list_files
from .hub_apis import RemoteFile
from .locks import locked
from .storage import folder_of, gguf_in

_PREFERRED = ("Q4_K_M", "Q4_0", "Q4_K_S", "Q5_K_M", "Q8_0", "F16", "")  # the empty ending fits any file
_CHECKPOINT = re.compile(
    r"model.*\.safetensors(\.index\.json)?|config\.json|tokenizer(_config)?\.json|chat_template\.jinja"
)


def download_gguf(sources: Sequence[str]) -> Path:
    """From the first of the sources that the hub does not refuse. Each is `OWNER/NAME[:QUANT]`."""
    *others, last = sources
    for source in others:
        try:
            return _download_source(source)
        except Refused:
            continue
    return _download_source(last)


def _download_source(source: str) -> Path:
    """A ready GGUF file if the repository has any, or else its checkpoint, converted."""
    repo, _, quant = source.partition(":")
    folder = folder_of(source)
    files = list_files(repo, nested=True)
    ready = _ready_models(files, quant)
    with locked(folder):
        if found := gguf_in(folder):  # another process was first
            return found
        if ready:
            return _download_shards(_choose_gguf(repo, ready, quant), files, folder)

        checkpoint = folder / repo.partition("/")[2]
        target = folder / "model.gguf"
        if not _download_parts(files, checkpoint):
            raise ModelError(f"{repo} has neither GGUF nor safetensors weights. Choose another repository.")
        convert(checkpoint, target, quant.upper() or None)
        shutil.rmtree(checkpoint)
        return target


def _ready_models(files: Sequence[RemoteFile], quant: str) -> list[RemoteFile]:
    """A draft counts only if it is named in full, or if the repository has nothing else."""
    ready = [file for file in files if is_model(file.path)]
    if named := [file for file in ready if stem(file.name) == stem(quant)]:
        return named
    models = [file for file in ready if not is_draft(file.path)]
    if models or _checkpoint_parts(files):
        return models
    return ready


def _choose_gguf(repo: str, files: Sequence[RemoteFile], quant: str) -> RemoteFile:
    endings = [quant] if quant else _PREFERRED
    for ending in endings:
        fitting = [file for file in files if stem(file.name).endswith(stem(ending))]
        if fitting:
            return min(fitting, key=lambda file: len(file.path))
    names = ", ".join(file.name for file in files)
    raise ModelError(f"{repo} has no such GGUF file. Write {repo}:FILE with one of: {names}.")


def _download_shards(first: RemoteFile, files: Sequence[RemoteFile], folder: Path) -> Path:
    """The first comes last, so a folder that has it holds the whole model."""
    by_path = {file.path: file for file in files}
    later = shards_of(first.path)[1:]
    if missing := [path for path in later if path not in by_path]:
        raise ModelError(f"{first.repo} lacks {missing[0]}, a part of the model. Choose another quantisation.")
    for path in later:
        download(by_path[path], folder)
    return download(first, folder)


def _checkpoint_parts(files: Sequence[RemoteFile]) -> list[RemoteFile]:
    """None, unless weights are among them."""
    parts = [file for file in files if file.is_at_top and _CHECKPOINT.fullmatch(file.name)]
    has_weights = any(file.name.endswith(".safetensors") for file in parts)
    return parts if has_weights else []


def _download_parts(files: Sequence[RemoteFile], folder: Path) -> bool:
    """Download the files that make a checkpoint. False if there is none among them."""
    parts = _checkpoint_parts(files)
    if not parts:
        return False
    for file in sorted(parts, key=lambda file: file.size):
        path = download(file, folder)
        if path.name == "config.json":
            family_of(read_json(path))  # refuse before the weights are fetched
    return True


def download_checkpoint(repo: str) -> Path:
    """The folder of a repository's safetensors checkpoint. It is downloaded once, and kept."""
    folder = folder_of(f"{repo}:checkpoint")
    marker = folder / "whole"
    with locked(folder):
        has_weights = any((folder / name).exists() for name in ("model.safetensors", "model.safetensors.index.json"))
        if marker.exists() and has_weights:
            return folder
        if not _download_parts(list_files(repo), folder):
            raise ModelError(f"{repo} has no safetensors weights. Name the repository of the checkpoint.")
        marker.touch()
    return folder
