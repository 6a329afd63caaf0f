"""Delete runs, with the uploads and the files that only they use."""

import json
from collections.abc import Iterable

from .database import Database
from .records import records_in
from .turns import Turns, start_of
from .uses import Uses

_UPLOADS = """SELECT upload FROM surehand_uses JOIN surehand_files ON id = upload WHERE file = ? AND owner = ?"""
_RUNS = """SELECT 1 FROM surehand_uses JOIN surehand_runs ON id = run WHERE file = ? AND owner = ? LIMIT 1"""


def delete_runs(database: Database, uses: Uses, ids: Iterable[str]) -> None:
    """Inside a transaction. `Uses.erase_unused` must follow it."""
    uses.note_deletion()
    doomed = set(ids)
    for id in doomed:
        for child, conversation in database.query(
            "SELECT id, conversation FROM surehand_runs WHERE parent = ? AND linked = 1", [id]
        ):
            if child not in doomed:
                _copy_history(database, uses, child, conversation)

    used: set[tuple[str, str]] = set()
    for id in doomed:
        for owner, parent in database.query("SELECT owner, parent FROM surehand_runs WHERE id = ?", [id]):
            used.update((key, owner) for key in uses.release("run", id))
            database.query("UPDATE surehand_runs SET parent = ? WHERE parent = ?", [parent, id])
        database.query("DELETE FROM surehand_runs WHERE id = ?", [id])

    for key, owner in used:
        if database.query(_RUNS, [key, owner]):
            continue
        for (upload,) in database.query(_UPLOADS, [key, owner]):
            uses.release("upload", upload)
            database.query("DELETE FROM surehand_files WHERE id = ?", [upload])


def _copy_history(database: Database, uses: Uses, id: str, conversation: str) -> None:
    start = start_of(Turns(database, conversation, only=id).beginning(id), linked=False)
    database.query("UPDATE surehand_runs SET start = ?, linked = 0 WHERE id = ?", [json.dumps(start), id])
    uses.add(records_in(start), run=id)
