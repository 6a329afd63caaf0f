"""Get a file's content from a URL, and tell its type."""

import logging
import threading
import time
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from .errors import UsageError

MAX_BYTES = 100_000_000
MAX_SECONDS = 300
LOOPBACK = ("localhost", "127.0.0.1", "::1")


def sniff(content: bytes | Path) -> tuple[str, str]:
    """The suffix and the MIME type that the first bytes show, or two empty strings."""
    import filetype

    try:
        found = filetype.guess(content)
    except OSError:
        found = None
    return (f".{found.extension}", found.mime) if found else ("", "")


def download(url: str) -> tuple[bytes, str]:
    """The content and its name. A URL may be signed, so neither errors nor the log get more than its host."""
    import httpx

    def elsewhere(record: logging.LogRecord, thread: int = threading.get_ident()) -> bool:
        return record.thread != thread

    host, content, deadline = "the URL", bytearray(), time.monotonic() + MAX_SECONDS
    headers = {"User-Agent": "surehand", "Accept-Encoding": "identity"}
    logging.getLogger("httpx").addFilter(elsewhere)
    try:
        host = urlsplit(url).hostname or host
        local = host in LOOPBACK  # never through a proxy
        with httpx.stream("GET", url, headers=headers, timeout=30, follow_redirects=True, trust_env=not local) as reply:
            reply.raise_for_status()
            for chunk in reply.iter_bytes():
                content += chunk
                if max(len(content), int(reply.headers.get("Content-Length", 0))) > MAX_BYTES:
                    raise ValueError(f"it is over {MAX_BYTES / 1e6:g} MB")
                if time.monotonic() > deadline:
                    raise ValueError(f"it takes over {MAX_SECONDS} s")
    except httpx.HTTPStatusError as error:
        cause = f"HTTP {error.response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = type(error).__name__
    except ValueError as error:
        cause = str(error)
    else:
        return bytes(content), PurePosixPath(unquote(urlsplit(url).path)).name
    finally:
        logging.getLogger("httpx").removeFilter(elsewhere)
    raise UsageError(f"Cannot download from {host} ({cause}). Check the URL, or save the file and give its path.")
