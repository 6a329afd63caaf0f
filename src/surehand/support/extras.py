"""Heavy libraries are extras, imported on first use."""

from importlib import import_module
from typing import Any

from .errors import UsageError


def install_command(extra: str) -> str:
    return f'pip install "surehand[{extra}]"'


def require(module: str, extra: str) -> Any:
    """Import `module`, or raise an error with the command that installs it."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise UsageError(f"This needs {error.name or module}. Install it with: {install_command(extra)}") from error
