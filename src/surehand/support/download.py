"""Get a file's content from a URL."""

import time
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

import httpx

from .errors import UsageError
from .http.client import bounded_client
from .http.exchange import Limits, TooLarge

MAX_BYTES = 100_000_000
MAX_SECONDS = 300
_HEADERS = {"User-Agent": "surehand", "Accept-Encoding": "identity"}


def download(url: str) -> tuple[bytes, str]:
    """The content and its name. A URL may be signed, so an error names only its host."""
    host = "the URL"
    limits = Limits(MAX_BYTES, deadline=time.monotonic() + MAX_SECONDS, silence=30)
    try:
        parts = urlsplit(url)
        host = parts.hostname or host
        with bounded_client(limits, headers=_HEADERS, follow_redirects=True) as client:
            response = client.get(url)
    except TooLarge:
        cause = f"it is over {MAX_BYTES / 1e6:g} MB"
    except TimeoutError:
        cause = f"it takes over {MAX_SECONDS} s"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        cause = type(error).__name__
    except ValueError as error:
        cause = str(error)
    else:
        if response.is_success:
            return response.content, PurePosixPath(unquote(parts.path)).name
        cause = f"HTTP {response.status_code}"
    raise UsageError(f"Cannot download from {host} ({cause}). Check the URL, or save the file and give its path.")
