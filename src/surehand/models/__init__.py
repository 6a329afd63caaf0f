"""Models: embedded, remote, scripted, or your own."""

import os
import weakref
from typing import Any

from ..core.model import Model, Reply, Request
from ..support.errors import UsageError
from .embedded.model import EmbeddedModel
from .embedded.transformers import TransformersModel
from .remote.model import RemoteModel
from .scripted import ScriptedModel

__all__ = ["EmbeddedModel", "Model", "RemoteModel", "Reply", "Request", "ScriptedModel", "TransformersModel"]

_shared: weakref.WeakValueDictionary[tuple[str | None, str | None], Model] = weakref.WeakValueDictionary()


def local_model(name: str | None, **options: Any) -> Model:
    if name and name.startswith("transformers:"):
        options.pop("slots", None)
        return TransformersModel(name.removeprefix("transformers:"), **options)
    return EmbeddedModel(name, **options)


def resolve_model(model: str | os.PathLike[str] | Model | None, option: str = "model") -> Model:
    """Agents that name the same embedded model share one copy of it."""
    if isinstance(model, Model):
        return model
    if model is not None and not isinstance(model, str | os.PathLike):
        raise UsageError(
            f"{option}= takes a name, a path, a URL or a Model, not {type(model).__name__}. Pass tools as tools=."
        )
    name = os.fspath(model or os.environ.get("SUREHAND_MODEL", "")) or None
    if name and name.startswith(("http://", "https://")):
        return RemoteModel(name)
    key = (name, os.environ.get("SUREHAND_HOME"))
    return _shared.get(key) or _shared.setdefault(key, local_model(name))
