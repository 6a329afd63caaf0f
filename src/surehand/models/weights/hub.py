"""Download from a Hugging Face hub: with progress, resumable after any interruption, and verified.

`huggingface_hub` starts a download afresh in each process and checks no hash, so we speak HTTP ourselves.
"""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import quote

import httpx

from ...support.errors import ModelError
from ...support.files import explain_disk_errors, require_space
from ...support.http.client import bearer, streaming_client
from ...support.http.retries import Retries
from ...support.threads import checkpoint
from .progress import progress

RETRIES = 3  # in a row without progress


class Refused(ModelError):
    """The hub answered, and does not give us this repository."""


@dataclass(frozen=True)
class RemoteFile:
    repo: str
    name: str
    size: int
    sha256: str | None


def endpoint() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _client() -> httpx.Client:
    token = os.environ.get("HF_TOKEN", "").strip()
    headers = {"Accept-Encoding": "identity"} | bearer(token)  # httpx drops the token on a redirect to another host
    silence = float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or 60)
    return streaming_client(silence, connect=15, headers=headers, follow_redirects=True)


def _check(response: httpx.Response, repo: str) -> None:
    if response.status_code in (401, 403, 404, 451):
        raise Refused(
            f"The hub refused {repo} (HTTP {response.status_code}). Check the name, and set HF_TOKEN if it is gated."
        )
    response.raise_for_status()


def list_files(repo: str) -> list[RemoteFile]:
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise ModelError(f"{repo} is not downloaded, and HF_HUB_OFFLINE is set. Unset it, or name a local file.")
    try:
        with _client() as client:
            response = client.get(f"{endpoint()}/api/models/{repo}/tree/main")
        _check(response, repo)
        return [
            RemoteFile(repo, entry["path"], entry["size"], entry.get("lfs", {}).get("oid"))
            for entry in response.json()
            if entry["type"] == "file" and PurePosixPath(entry["path"]).name == entry["path"].replace("\\", "")
        ]
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
        raise ModelError(
            f"Cannot get {repo} from {endpoint()} ({type(error).__name__}). "
            "Check the network, or set HF_ENDPOINT to a mirror."
        ) from error


def _append(file: RemoteFile, part: Path) -> None:
    """Fetch the bytes that `part` lacks."""
    done, url = part.stat().st_size, f"{endpoint()}/{file.repo}/resolve/main/{quote(file.name)}"
    with (
        _client() as client,
        client.stream("GET", url, headers={"Range": f"bytes={done}-"} if done else {}) as response,
    ):
        _check(response, file.repo)
        done = done if response.status_code == 206 else 0
        with part.open("ab" if done else "wb") as out, progress(file.name, file.size, done) as bar:
            for chunk in response.iter_bytes():
                checkpoint()
                bar.update(out.write(chunk))
                if out.tell() > file.size:
                    return


def _complete(file: RemoteFile, part: Path) -> None:
    """Resume for as long as `part` grows."""
    retries = Retries(RETRIES)
    size = part.stat().st_size
    furthest = size  # a server that ignores ranges starts anew, so only a new record counts as progress
    while size < file.size:
        try:
            _append(file, part)
            cause = "it ended early"
        except httpx.HTTPError as error:
            cause = type(error).__name__
        except OSError:
            part.unlink()  # give a full disk its space back
            raise
        size = part.stat().st_size
        if size > furthest:
            furthest = size
            retries.reset()
        elif not retries.wait():
            raise ModelError(
                f"The download of {file.name} broke off at {size / file.size:.0%} ({cause}). Run again to resume it."
            )


def download(file: RemoteFile, folder: Path) -> Path:
    """Bytes gather in a `.part` file, which gets its real name only when it is whole."""
    target, part = folder / file.name, folder / f"{file.name}.{(file.sha256 or str(file.size))[:12]}.part"
    if target.exists() and target.stat().st_size == file.size:
        return target
    with explain_disk_errors(folder):
        require_space(folder, file.size - (part.stat().st_size if part.exists() else 0))
        part.touch()
        _complete(file, part)
        with part.open("rb") as data:
            whole = not file.sha256 or hashlib.file_digest(data, "sha256").hexdigest() == file.sha256
        if not whole or part.stat().st_size != file.size:
            part.unlink()
            raise ModelError(f"{file.name} arrived damaged and was deleted. Run again, or try another HF_ENDPOINT.")
        return part.replace(target)
