"""Take keys from the environment, and keep them out of results and errors."""

import os
import re
from collections.abc import Mapping
from typing import Any

from ..support.errors import UsageError
from ..support.redaction import Redactor, fits_header

_VARIABLE = re.compile(r"\$(\$)(?=\{)|\$\{(?:env:)?(\w+)(?::-([^{}]*))?\}")
_SECRET_NAME = re.compile("key|token|secret|passw|auth|cookie|credential|sig", re.IGNORECASE)
_KEY_VARIABLE = re.compile(r"KEY$|TOKEN$|SECRET|PASSW|APPID$|_PASS$|_PAT$", re.IGNORECASE)
_URL_PASSWORD = re.compile(r"\w[\w+]*://[^/:@]*:([^/@]+)@")


def expand(value: Any, where: str) -> Any:
    """Fill in `${NAME}` and `${NAME:-default}` in every string. `$${` stands for `${`."""

    def fill(found: re.Match[str]) -> str:
        if (text := found[1] or os.environ.get(found[2]) or found[3]) is None:
            raise UsageError(f"{where} needs the environment variable {found[2]}. Set it.")
        return text

    if isinstance(value, Mapping):
        return {key: expand(item, where) for key, item in value.items()}
    if isinstance(value, list):
        return [expand(item, where) for item in value]
    return _VARIABLE.sub(fill, value) if isinstance(value, str) else value


def checked_headers(headers: Mapping[str, Any]) -> dict[str, str]:
    found = {name: str(value).strip() for name, value in headers.items()}
    for name, value in found.items():
        if not fits_header(value):
            raise UsageError(f"The header {name!r} can hold only printable ASCII, on one line.")
    return found


class Hider:
    """Blanks the values whose names mark them as secrets, wherever a server repeats one."""

    def __init__(self, *named: Mapping[str, Any]) -> None:
        values = [str(value) for pairs in named for name, value in pairs.items() if _SECRET_NAME.search(name)]
        values = [value.rpartition(" ")[2] for value in values]  # without "Bearer"
        self._redact = Redactor((value for value in values if len(value) >= 6), "[hidden]")

    def __call__(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self(key): self(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self(item) for item in value]
        if isinstance(value, str):
            return self._redact(value)
        return value


def hide_environment_keys(text: str) -> str:
    """Blank this process's keys, which an exception may quote from a URL or a header."""
    keys = [value.strip() for name, value in os.environ.items() if _KEY_VARIABLE.search(name)]
    keys += [login[1] for value in os.environ.values() if (login := _URL_PASSWORD.match(value))]
    return Hider(*({"key": key} for key in keys))(text)
