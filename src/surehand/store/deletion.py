"""Delete runs, with the uploads and the files that only they use."""

import json
from collections.abc import Iterable

from ..support.errors import UsageError
from .database import Database, is_id
from .log import RunLog
from .records import records_in
from .turns import Turns, start_of
from .uses import Uses

_UPLOADS = """SELECT upload FROM surehand_uses JOIN surehand_files ON id = upload WHERE file = ? AND owner = ?"""
_RUNS = """SELECT 1 FROM surehand_uses JOIN surehand_runs ON id = run WHERE file = ? AND owner = ? LIMIT 1"""


class Deletion:
    def __init__(self, database: Database, log: RunLog, uses: Uses) -> None:
        self._database = database
        self._log = log
        self._uses = uses

    def erase(self, runs: Iterable[str] = (), conversations: Iterable[str] = (), owner: str | None = None) -> None:
        """All or nothing: a mistyped id deletes no other."""
        with self._database.transaction(flush=True):  # its files are about to go, so a power cut must not undo it
            doomed = {self._log.row(id, "id")[0] for id in runs}
            for conversation in conversations:
                doomed.update(self._runs_of(conversation, owner))
            self._uses.note_deletion()
            self._detach_survivors(doomed)
            used = {use for id in doomed for use in self._delete_run(id)}
            for key, its_owner in used:
                self._delete_uploads_if_unused(key, its_owner)
        self._uses.erase_unused()

    def _runs_of(self, conversation: str, owner: str | None) -> list[str]:
        sql = "SELECT id, owner FROM surehand_runs WHERE conversation = ?"
        rows = self._database.query(sql, [conversation]) if is_id(conversation) else []
        if ids := [id for id, its_owner in rows if owner in (None, its_owner)]:
            return ids
        raise UsageError(
            f"There is no conversation {conversation!r} in {self._database.name}. "
            "`surehand runs --json` gives each run's conversation."
        )

    def _detach_survivors(self, doomed: set[str]) -> None:
        """A turn that follows a deleted one gets its own copy of the history."""
        sql = "SELECT id, conversation FROM surehand_runs WHERE parent = ? AND linked = 1"
        for parent in doomed:
            for id, conversation in self._database.query(sql, [parent]):
                if id not in doomed:
                    self._copy_history(id, conversation)

    def _copy_history(self, id: str, conversation: str) -> None:
        start = start_of(Turns(self._database, conversation, only=id).beginning(id), linked=False)
        self._database.query("UPDATE surehand_runs SET start = ?, linked = 0 WHERE id = ?", [json.dumps(start), id])
        self._uses.add(records_in(start), run=id)

    def _delete_run(self, id: str) -> list[tuple[str, str]]:
        """The keys of the files that it used, each with its owner."""
        [(owner, parent)] = self._database.query("SELECT owner, parent FROM surehand_runs WHERE id = ?", [id])
        keys = self._uses.release("run", id)
        self._database.query("UPDATE surehand_runs SET parent = ? WHERE parent = ?", [parent, id])
        self._database.query("DELETE FROM surehand_runs WHERE id = ?", [id])
        return [(key, owner) for key in keys]

    def _delete_uploads_if_unused(self, key: str, owner: str) -> None:
        if self._database.query(_RUNS, [key, owner]):
            return
        for (upload,) in self._database.query(_UPLOADS, [key, owner]):
            self._uses.release("upload", upload)
            self._database.query("DELETE FROM surehand_files WHERE id = ?", [upload])
