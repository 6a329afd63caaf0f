"""What the name of a GGUF file says about it."""

import re

_SHARD = re.compile(r"-(\d{5})-of-(\d{5})(?=\.gguf$)")
# "mtp" marks a draft only at the start or as a folder: inside a name, it is a whole model that has such layers.
_DRAFT = re.compile(r"(^|/)mtp[-_/]|(^|[-_./])(eagle3|dflash|dspark|draft)[-_./]", re.IGNORECASE)
_QUANT = re.compile(r"q\d|f16|f32|fp4", re.IGNORECASE)


def is_model(path: str) -> bool:
    """Whether llama.cpp can be given this file: no vision projector, no importance matrix, and no later shard."""
    lower = path.lower()
    if not path.endswith(".gguf") or "mmproj" in lower:
        return False
    if "imatrix" in lower and not _QUANT.search(lower):
        return False
    return shards_of(path)[0] == path


def is_draft(path: str) -> bool:
    """A small model that only guesses ahead for another."""
    return bool(_DRAFT.search(path))


def shards_of(path: str) -> list[str]:
    """All files of the model, in order."""
    shard = _SHARD.search(path)
    if not shard:
        return [path]
    count = shard[2]
    return [_SHARD.sub(f"-{number:05}-of-{count}", path) for number in range(1, int(count) + 1)] or [path]


def stem(path: str) -> str:
    """In lower case, and without a shard's number, so that it ends in the quantisation."""
    return _SHARD.sub("", path).lower().removesuffix(".gguf")
