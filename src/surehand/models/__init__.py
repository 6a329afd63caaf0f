"""Models: embedded, remote, scripted, or your own."""

import os
import weakref

from ..core.errors import UsageError
from ..core.model import Model, Reply, Request
from .embedded.model import EmbeddedModel
from .remote.model import RemoteModel
from .scripted import ScriptedModel

__all__ = ["EmbeddedModel", "Model", "RemoteModel", "Reply", "Request", "ScriptedModel"]

_shared: weakref.WeakValueDictionary[tuple[str | None, str | None], Model] = weakref.WeakValueDictionary()


def resolve_model(model: str | os.PathLike[str] | Model | None) -> Model:
    """Agents that name the same embedded model share one copy of it."""
    if isinstance(model, Model):
        return model
    if model is not None and not isinstance(model, str | os.PathLike):
        raise UsageError(
            f"model= takes a name, a path, a URL or a Model, not {type(model).__name__}. Pass tools as tools=."
        )
    name = os.fspath(model or os.environ.get("SUREHAND_MODEL", "")) or None
    if name and name.startswith(("http://", "https://")):
        return RemoteModel(name)
    key = (name, os.environ.get("SUREHAND_HOME"))
    return _shared.get(key) or _shared.setdefault(key, EmbeddedModel(name))
