"""Keep keys out of results, errors and logs."""

import json
import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from urllib.parse import quote, quote_plus

_LOGGERS_OF_URLS = ("httpx", "httpx2", "mcp.client.streamable_http", "mcp.client.sse")
_local = threading.local()


def fits_header(value: str) -> bool:
    """Check a key with this before it is sent, because httpx quotes a bad header in its error."""
    return value.isascii() and value.isprintable()


def _spellings(secret: str) -> set[str]:
    """A server may repeat a secret as it is, or as it stands in a URL or in JSON."""
    return {
        secret,
        quote(secret),
        quote(secret, safe=""),
        quote_plus(secret),
        json.dumps(secret)[1:-1],
        secret.replace("/", "\\/"),
    }


class Redactor:
    """Puts `mark` in the place of each secret."""

    def __init__(self, secrets: Iterable[str], mark: str = "[key]") -> None:
        spellings = {spelling for secret in secrets if secret for spelling in _spellings(secret)}
        # The longest go first, because one secret may be a part of another.
        self._spellings = sorted(spellings, key=len, reverse=True)
        self._mark = mark

    def __call__(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, self._mark)
        return text


def redact(text: str, secrets: Iterable[str]) -> str:
    return Redactor(secrets)(text)


def _is_quiet() -> bool:
    return getattr(_local, "is_quiet", False)


def _may_log(_: logging.LogRecord) -> bool:
    return not _is_quiet()


@contextmanager
def unlogged() -> Iterator[None]:
    """Keep this thread's URLs, which may hold a key, out of the log."""
    for name in _LOGGERS_OF_URLS:
        logging.getLogger(name).addFilter(_may_log)
    was_quiet = _is_quiet()
    _local.is_quiet = True
    try:
        yield
    finally:
        _local.is_quiet = was_quiet
