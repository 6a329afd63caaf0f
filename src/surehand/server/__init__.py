"""An agent as a web service, the workers behind it, and a client for its tools."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ..support.extras import require

if TYPE_CHECKING:
    from .app import create_app
    from .client import hub_tools
    from .limits import Limits
    from .offer import Offer
    from .workers import Workers

__all__ = ["Limits", "Offer", "Workers", "create_app", "hub_tools"]
_MODULES = {"Limits": "limits", "Offer": "offer", "Workers": "workers", "create_app": "app", "hub_tools": "client"}
_EXTRAS = {
    "create_app": ("serve", ("fastapi", "fastapi_offline", "python_multipart", "prometheus_client")),
    "Workers": ("workers", ("temporalio",)),
}


def __getattr__(name: str) -> Any:
    """A client or a worker needs no FastAPI, and a single server no Temporal."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    extra, modules = _EXTRAS.get(name, ("", ()))
    for module in modules:
        require(module, extra)
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
