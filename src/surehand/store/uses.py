"""Which runs and uploads use which files, so that a file is erased with the last of them.

Media are named by their content, and all stores share their folder. So a store also leaves a claim on each that it
uses: a small file in `claims/KEY/` of the data folder, which names the store.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..support import media_files
from ..support.errors import StoreError
from ..support.folders import data_folder, make_private, restrict
from .database import Database
from .leases import Leases
from .records import use_rows

_POSTGRES = "postgres:"


def _claims(path: Path) -> Path:
    return data_folder() / "claims" / media_files.key(path)


def _path(stored: str) -> Path:
    return media_files.locate(Path(json.loads(stored)))


class Uses:
    def __init__(self, database: Database, leases: Leases) -> None:
        self._database = database
        self._leases = leases
        self._identity = str(database.path or "")  # what this store's claims hold

    def open(self) -> None:
        """Catch up, after an upgrade, a move of the store, or a deletion that was killed half-way."""
        media_files.settle()
        with suppress(StoreError):  # a store that cannot be written can still be read
            if not self._has_claimed():
                self._claim_all()
            self.erase_unused()

    def _has_claimed(self) -> bool:
        rows = self._database.query("SELECT value FROM surehand_settings WHERE name = 'identity'")
        if rows and self._database.postgres:
            self._identity = rows[0][0]
        return rows == [(self._identity,)]

    def _claim_all(self) -> None:
        query = self._database.query
        with self._database.transaction():
            if self._database.postgres:  # its URL differs from one machine to the next
                sql = "INSERT INTO surehand_settings VALUES ('identity', ?) ON CONFLICT DO NOTHING"
                query(sql, [_POSTGRES + os.urandom(8).hex()])
                self._has_claimed()
            else:
                query("REPLACE INTO surehand_settings VALUES ('identity', ?)", [self._identity])
            for (stored,) in query("SELECT DISTINCT path FROM surehand_uses WHERE ours = 1"):
                restrict(_path(stored))
                self._claim(_path(stored))

    def _own_claim(self, path: Path) -> Path:
        return _claims(path) / hashlib.sha256(os.fsencode(self._identity)).hexdigest()[:16]

    def _claim(self, path: Path) -> None:
        if media_files.is_upload(path) or not self._identity:
            return
        claim = self._own_claim(path)
        with suppress(OSError):
            make_private(claim.parent)
            claim.touch(mode=0o600)
            claim.write_bytes(os.fsencode(self._identity))

    def add(self, records: Iterable[Any], *, run: str | None = None, upload: str | None = None) -> None:
        """Inside the transaction that stores the records."""
        for key, stored, ours in use_rows(records):
            sql = "INSERT INTO surehand_uses VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
            self._database.query(sql, [key, stored, ours, run, upload])
            if ours:
                self._claim(_path(stored))

    def release(self, column: str, value: str) -> list[str]:
        """Inside a transaction: end some uses, and note their files for `erase_unused`. Returns the files' keys."""
        query = self._database.query
        rows = query(f"SELECT file, path, ours FROM surehand_uses WHERE {column} = ?", [value])
        for row in rows:
            query("INSERT INTO surehand_erasures VALUES (?, ?, ?) ON CONFLICT DO NOTHING", row)
        query(f"DELETE FROM surehand_uses WHERE {column} = ?", [value])
        return [key for key, _, _ in rows]

    def note_deletion(self) -> None:
        """Inside the transaction that deletes rows. The note stays until `erase_unused` has scrubbed the database."""
        sql = "INSERT INTO surehand_settings VALUES (?, 'yes')"
        self._database.query(sql, [f"unscrubbed {os.urandom(8).hex()}"])

    def erase_unused(self) -> None:
        """Erase the noted files that nothing uses, and then what the database's files keep of deleted rows."""
        query = self._database.query
        failure = None
        for key, stored, ours in query("SELECT file, path, ours FROM surehand_erasures"):
            try:
                with self._database.transaction():
                    self._erase_if_unused(key, stored, bool(ours))
            except StoreError as error:
                failure = error
        self._scrub()
        if failure:
            raise failure

    def _erase_if_unused(self, key: str, stored: str, ours: bool) -> None:
        path = _path(stored)
        is_used = self._database.query("SELECT 1 FROM surehand_uses WHERE file = ? LIMIT 1", [key])
        if not is_used:
            if self._is_about_to_be_used(path):
                return
            self._erase(path, ours)
        self._database.query("DELETE FROM surehand_erasures WHERE file = ? AND path = ?", [key, stored])

    def _scrub(self) -> None:
        notes = self._database.query("SELECT name FROM surehand_settings WHERE name LIKE ?", ["unscrubbed %"])
        if not notes:
            return
        try:
            self._database.scrub()
        except StoreError as error:
            raise StoreError(f"It is deleted, but its text may remain until the next deletion. {error}") from None
        for note in notes:
            self._database.query("DELETE FROM surehand_settings WHERE name = ?", note)

    def _is_about_to_be_used(self, path: Path) -> bool:
        """A tool of a living run may have just saved the same content, and not have returned it yet."""
        try:
            was_saved_again = path.stat().st_mtime_ns > self._own_claim(path).stat().st_mtime_ns
        except OSError:
            return False
        sql = "SELECT subject FROM surehand_leases WHERE kind = 'run'"
        return was_saved_again and any(self._leases.is_held(run) for (run,) in self._database.query(sql))

    def _other_stores(self, path: Path) -> Iterator[str]:
        for claim in _claims(path).glob("*"):
            store = os.fsdecode(claim.read_bytes())
            if store.startswith(_POSTGRES) or os.path.exists(store):
                yield store
            else:
                claim.unlink(missing_ok=True)

    def _erase(self, path: Path, ours: bool) -> None:
        try:
            self._own_claim(path).unlink(missing_ok=True)
            if any(self._other_stores(path)):
                return
            if ours or media_files.is_ours(path):
                path.unlink(missing_ok=True)
            media_files.erase_indexes(path)
        except OSError as error:
            raise StoreError(
                f"Cannot erase {error.filename}: {error.strerror}. Fix that. It is tried again at the next deletion."
            ) from None
        with suppress(OSError):
            _claims(path).rmdir()
