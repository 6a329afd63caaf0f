"""Tools from elsewhere: MCP servers, OpenAPI specs and other frameworks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .mcp_client import mcp_tools
    from .openapi import openapi_tools

__all__ = ["mcp_tools", "openapi_tools"]
_LATE = {"mcp_tools": "mcp_client", "openapi_tools": "openapi"}


def __getattr__(name: str) -> Any:
    """Every agent imports this package, and few need these."""
    if name not in _LATE:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_LATE[name]}", __name__), name)
