"""Surehand makes small open models use tools reliably and fast."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .core.context import Context
from .core.messages import Call, Message
from .core.tools import Tool, tool
from .support.errors import ModelError, SurehandError, ToolError, UsageError

if TYPE_CHECKING:
    from .agent import Agent
    from .bridges.registry import load_tool, load_tools, tool_names
    from .core.media import Audio, File, Image
    from .core.run import Run

__version__ = "0.2.0"
__all__ = [
    "Agent",
    "Audio",
    "Call",
    "Context",
    "File",
    "Image",
    "Message",
    "ModelError",
    "Run",
    "SurehandError",
    "Tool",
    "ToolError",
    "UsageError",
    "load_tool",
    "load_tools",
    "tool",
    "tool_names",
]
_LATE = {
    "Agent": "agent",
    "Run": "core.run",
    **dict.fromkeys(["Audio", "File", "Image"], "core.media"),
    **dict.fromkeys(["load_tool", "load_tools", "tool_names"], "bridges.registry"),
}


def __getattr__(name: str) -> Any:
    """These are slow to import, and a module that only defines tools seldom needs them."""
    if name not in _LATE:
        raise AttributeError(f"module 'surehand' has no attribute {name!r}")
    return getattr(import_module(f".{_LATE[name]}", __name__), name)
