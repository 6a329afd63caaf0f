"""The files that a server's clients name by id: their uploads, and what tools made for them outside a run."""

import json
import time
from pathlib import Path

from ..core.media import File
from ..support import media_files
from ..support.errors import StoreError
from .database import is_id
from .runs import Store


class Uploads:
    def __init__(self, store: Store) -> None:
        self._database = store.database
        self._uses = store.uses

    def add(self, id: str, owner: str, file: File) -> None:
        record = file.record()
        row = [id, owner, time.time(), json.dumps(record)]
        with self._database.transaction():
            self._database.query("INSERT INTO surehand_files VALUES (?, ?, ?, ?)", row)
            self._uses.add([record], upload=id)

    def _record(self, id: str, owner: str) -> str | None:
        sql = "SELECT record FROM surehand_files WHERE id = ? AND owner = ?"
        rows = self._database.query(sql, [id, owner]) if is_id(id) else []
        return rows[0][0] if rows else None

    def find(self, id: str, owner: str) -> File | None:
        if (record := self._record(id, owner)) is None:
            return None
        try:
            return File.from_record(json.loads(record))
        except (KeyError, TypeError, ValueError) as error:
            raise StoreError(f"The record of the file {id} is damaged. Delete it, and upload it again.") from error

    def delete(self, id: str, owner: str) -> bool:
        """Whether there was one. An upload goes even if runs use it. A tool's result may be anybody's, and does not."""
        with self._database.transaction():
            if self._record(id, owner) is None:
                return False
            for (stored,) in self._database.query("SELECT path FROM surehand_uses WHERE upload = ?", [id]):
                path = Path(json.loads(stored))
                if path.stem == id:
                    self._uses.release("file", media_files.key(path))
            self._uses.release("upload", id)
            self._uses.note_deletion()
            self._database.query("DELETE FROM surehand_files WHERE id = ?", [id])
        self._uses.erase_unused()
        return True
