"""Download from a hub: with progress, resumable after any interruption, and verified.

`huggingface_hub` starts a download afresh in each process and checks no hash, so we speak HTTP ourselves.
"""

import hashlib
import logging
import os
from pathlib import Path, PureWindowsPath

import httpx

from ...support.errors import ModelError, UsageError
from ...support.files import explain_disk_errors, require_space
from ...support.http.client import streaming_client
from ...support.http.proxies import proxy_in_words
from ...support.http.retries import Retries
from ...support.threads import checkpoint
from .hub_apis import Hub, RemoteFile, chosen_hub
from .progress import progress

RETRIES = 3  # in a row without progress
_REFUSALS = (401, 403, 404, 451)
log = logging.getLogger("surehand")


class Refused(ModelError):
    """The hub answered, and does not give us this repository."""


def endpoint() -> str:
    return chosen_hub().endpoint


def _client(hub: Hub) -> httpx.Client:
    silence = float(os.environ.get("HF_HUB_DOWNLOAD_TIMEOUT") or 60)
    headers = {"Accept-Encoding": "identity"}
    return streaming_client(silence, connect=15, headers=headers, auth=hub, follow_redirects=True)


def _check(response: httpx.Response, hub: Hub, repo: str) -> None:
    status = response.status_code
    if status not in _REFUSALS:
        response.raise_for_status()
        return
    variable = hub.token_variable
    if not hub.token:
        advice = f"Check the name, and set {variable} if it is gated"
    elif status == 401:
        advice = f"{variable} is wrong or has expired. Renew it, and check the name"
    else:
        advice = f"Check the name, and that {variable} gives access to it"
    raise Refused(f"The hub refused {repo} (HTTP {status}). {advice}.")


def _is_safe(file: RemoteFile) -> bool:
    """Its name must stay inside our folder on any system."""
    return file.name not in ("", "..") and PureWindowsPath(file.name).name == file.name


def list_files(repo: str, nested: bool = False) -> list[RemoteFile]:
    """With `nested`, also those in the repository's folders."""
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on"):
        raise ModelError(f"{repo} is not downloaded, and HF_HUB_OFFLINE is set. Unset it, or name a local file.")
    hub = chosen_hub()
    try:
        with _client(hub) as client:

            def get(url: str, query: dict[str, str]) -> httpx.Response:
                response = client.get(url, params=query)
                _check(response, hub, repo)
                return response

            files = hub.files(get, repo, nested)
    except UsageError:  # an unusable proxy setting, which is a ValueError too
        raise
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, KeyError, TypeError) as error:
        raise _unreachable(hub, repo, error) from error
    if hub.token_is_stale:
        log.warning("The hub does not accept %s, so %s is fetched without it.", hub.token_variable, repo)
    return [file for file in files if _is_safe(file) and (nested or file.is_at_top)]


def _unreachable(hub: Hub, repo: str, error: Exception) -> ModelError:
    failure = f"Cannot get {repo} from {hub.endpoint}"
    if isinstance(error, httpx.TransportError) and (proxy := proxy_in_words(hub.endpoint)):
        return ModelError(f"{failure} through {proxy} ({_cause(error)}). Check the proxy, or set NO_PROXY.")
    return ModelError(f"{failure} ({_cause(error)}). Check the network, or {hub.way_out}.")


def _cause(error: Exception) -> str:
    if isinstance(error, httpx.HTTPStatusError):
        return f"HTTP {error.response.status_code}"
    return type(error).__name__


def _append(file: RemoteFile, part: Path) -> None:
    """Fetch the bytes that `part` lacks."""
    hub = chosen_hub()
    done = part.stat().st_size
    with (
        _client(hub) as client,
        client.stream("GET", hub.url_of(file), headers={"Range": f"bytes={done}-"} if done else {}) as response,
    ):
        _check(response, hub, file.repo)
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
            cause = _cause(error)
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
