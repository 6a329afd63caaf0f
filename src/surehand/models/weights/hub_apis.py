"""The two kinds of hub, Hugging Face and ModelScope: which one is used, its token, and its addresses."""

import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import quote

import httpx

from ...support.errors import UsageError, suggest
from ...support.http.client import bearer
from ...support.redaction import fits_header

MAX_PAGES = 20  # of a listing
Get = Callable[[str, dict[str, str]], httpx.Response]  # takes a URL and a query, and raises unless it succeeds


@dataclass(frozen=True)
class RemoteFile:
    repo: str
    path: str
    size: int
    sha256: str | None

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def is_at_top(self) -> bool:
        return self.path == self.name


class Hub(httpx.Auth, ABC):
    token_variable: ClassVar[str]
    way_out: ClassVar[str]  # for a user who cannot reach it

    def __init__(self, endpoint: str) -> None:
        self.endpoint = endpoint.rstrip("/")
        self.token = os.environ.get(self.token_variable, "").strip()
        self.token_is_stale = False
        if not fits_header(self.token):
            raise UsageError(f"{self.token_variable} holds a character that no token has. Copy it again, or unset it.")

    def auth_flow(self, request: httpx.Request) -> Generator[httpx.Request, httpx.Response, None]:
        """A hub refuses a stale token even for a public model. httpx drops a token on a redirect to another host."""
        if self.token:
            headers = httpx.Headers(request.headers)
            headers.update(self._credentials())
            response = yield httpx.Request(request.method, request.url, headers=headers, extensions=request.extensions)
            if response.status_code != 401:
                return
            self.token_is_stale = True
        yield request

    def _credentials(self) -> dict[str, str]:
        return bearer(self.token)

    @abstractmethod
    def files(self, get: Get, repo: str, nested: bool) -> list[RemoteFile]:
        """With `nested`, also those in folders."""

    @abstractmethod
    def url_of(self, file: RemoteFile) -> str: ...


class HuggingFace(Hub):
    token_variable = "HF_TOKEN"
    way_out = "set HF_ENDPOINT to a mirror, or SUREHAND_HUB=modelscope"

    def files(self, get: Get, repo: str, nested: bool) -> list[RemoteFile]:
        entries = self._tree(get, repo, {})
        if nested and any(entry["type"] == "directory" for entry in entries):
            entries = self._tree(get, repo, {"recursive": "true"})
        return [
            RemoteFile(repo, entry["path"], entry["size"], (entry.get("lfs") or {}).get("oid"))
            for entry in entries
            if entry["type"] == "file"
        ]

    def _tree(self, get: Get, repo: str, query: dict[str, str]) -> list[dict[str, Any]]:
        entries = []
        for _ in range(MAX_PAGES):
            page = get(f"{self.endpoint}/api/models/{repo}/tree/main", query)
            entries += page.json()
            if "next" not in page.links:
                break
            query = dict(httpx.URL(page.links["next"]["url"]).params)  # a mirror's link may name another host
        return entries

    def url_of(self, file: RemoteFile) -> str:
        return f"{self.endpoint}/{file.repo}/resolve/main/{quote(file.path)}"


class ModelScope(Hub):
    token_variable = "MODELSCOPE_API_TOKEN"
    way_out = "unset SUREHAND_HUB to use Hugging Face"

    def _credentials(self) -> dict[str, str]:
        return bearer(self.token) | {"Cookie": f"m_session_id={self.token}"}

    def files(self, get: Get, repo: str, nested: bool) -> list[RemoteFile]:
        query = {"Revision": "master", "Recursive": str(nested)}
        listing = get(f"{self.endpoint}/api/v1/models/{repo}/repo/files", query).json()
        return [
            RemoteFile(repo, entry["Path"], entry["Size"], entry.get("Sha256") or None)
            for entry in listing["Data"]["Files"]
            if entry["Type"] != "tree"
        ]

    def url_of(self, file: RemoteFile) -> str:
        return f"{self.endpoint}/api/v1/models/{file.repo}/repo?Revision=master&FilePath={quote(file.path, safe='')}"


def chosen_hub() -> Hub:
    """Never a fallback from one to the other: a repository's name may have another owner there."""
    name = os.environ.get("SUREHAND_HUB", "").strip().lower() or "huggingface"
    if name == "huggingface":
        return HuggingFace(os.environ.get("HF_ENDPOINT") or "https://huggingface.co")
    if name == "modelscope":
        return ModelScope(os.environ.get("MODELSCOPE_ENDPOINT") or "https://modelscope.cn")
    raise UsageError(f"SUREHAND_HUB cannot be {name!r}. {suggest(name, ('huggingface', 'modelscope'))}")
