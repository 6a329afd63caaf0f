"""Uploads and downloads. A client names a file by a random id, and never by a path."""

import re
import secrets
import shutil
from collections.abc import Iterable
from typing import Any, BinaryIO

from fastapi import APIRouter, HTTPException, Request, UploadFile
from fastapi.responses import FileResponse

from ..core.media import File, attach
from ..core.values import clean
from ..store import Store
from ..store.uploads import Uploads
from ..support.errors import StoreError
from ..support.media_files import folder, saving
from ..support.threads import in_thread

_HEADERS = {"Content-Security-Policy": "default-src 'none'; sandbox", "Cache-Control": "private, no-cache"}


def download(file: File) -> FileResponse:
    if not file.path.is_file():
        raise HTTPException(404, f"The file {file.handle} has been deleted from the server.")
    # Only what a browser cannot run is shown. HTML, SVG, PDF and all else are downloads.
    is_media = file.kind != "file" and re.fullmatch(r"(image|audio)/[\w.-]+", file.mime)
    shown = is_media and "svg" not in file.mime
    return FileResponse(
        file.path,
        headers=_HEADERS,
        media_type=file.mime if shown else "application/octet-stream",
        filename=clean(file.name),
        content_disposition_type="inline" if shown else "attachment",
    )


def _plain_name(name: str) -> str:
    """It goes into a prompt and a header."""
    last = re.split(r"[/\\]", clean(name))[-1]
    return "".join(letter for letter in last if letter.isprintable()).strip()[-120:] or "file"


def _unknown(id: str) -> HTTPException:
    return HTTPException(404, f"There is no file with the id {id[:100]!r}. Upload it to /api/files first.")


class Files:
    """Every method blocks, so call it in a thread."""

    def __init__(self, store: Store) -> None:
        self._uploads = Uploads(store)

    def keep(self, owner: str, file: File, id: str | None = None) -> dict[str, str]:
        id = id or secrets.token_hex(16)
        self._uploads.add(id, owner, file)
        return {"id": id, "kind": file.kind, "handle": file.handle, "name": clean(file.name), "url": f"/api/files/{id}"}

    def save(self, owner: str, name: str, content: BinaryIO) -> dict[str, str]:
        id = secrets.token_hex(16)
        name = _plain_name(name)
        suffix = re.search(r"\.[a-z0-9]{1,11}$", name.lower())
        saved_as = f"uploads/{id}{suffix[0] if suffix else ''}"
        path = folder() / saved_as
        try:
            with saving(saved_as) as scratch, scratch.open("wb") as out:
                shutil.copyfileobj(content, out)
        except OSError as error:
            raise StoreError(
                f"Cannot write to {path.parent}: {error.strerror}. Fix that, or set SUREHAND_FILES."
            ) from None
        try:
            return self.keep(owner, attach(path, name), id)
        except Exception:
            path.unlink(missing_ok=True)  # without a record, nobody could delete it
            raise

    def find(self, owner: str, id: str) -> File:
        if (file := self._uploads.find(id, owner)) is None:
            raise _unknown(id)
        return file

    def find_all(self, owner: str, ids: Iterable[str]) -> list[File]:
        return [self.find(owner, id) for id in dict.fromkeys(ids)]

    def delete(self, owner: str, id: str) -> None:
        if not self._uploads.delete(id, owner):
            raise _unknown(id)


def router(files: Files, limit: int) -> APIRouter:
    routes = APIRouter(prefix="/api/files", tags=["files"])

    @routes.post("", status_code=201)
    async def upload(request: Request, file: UploadFile) -> Any:
        """Store a file. Its `id` goes into a run's `files`, or into a tool's arguments."""
        if (file.size or 0) > limit:
            raise HTTPException(413, f"The file is larger than the limit of {limit:,} bytes. Send less.")
        return await in_thread(lambda: files.save(request.state.owner, file.filename or "", file.file))

    @routes.get("/{id}")
    async def get_file(request: Request, id: str) -> FileResponse:
        """A file's content. Only pictures and sounds are served inline."""
        return await in_thread(lambda: download(files.find(request.state.owner, id)))

    @routes.delete("/{id}", status_code=204)
    async def delete_file(request: Request, id: str) -> None:
        """Erase an upload, and its indexed text."""
        await in_thread(lambda: files.delete(request.state.owner, id))

    return routes
