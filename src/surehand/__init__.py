"""Surehand makes small open models use tools reliably and fast."""

from .agent import Agent
from .core.errors import ModelError, SurehandError, ToolError, UsageError
from .core.messages import Call, Message
from .core.registry import load_tool, load_tools, tool_names
from .core.run import Run
from .core.tools import Context, Tool, tool

__version__ = "0.1.0"
__all__ = [
    "Agent",
    "Call",
    "Context",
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
