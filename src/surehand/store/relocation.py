"""Move the store that an earlier release kept in the cache folder into the data folder.

The old file goes last, and nobody opens the new one before that. So a move that was killed is simply made again.
"""

import itertools
import logging
import os
import sqlite3
from contextlib import closing
from pathlib import Path

from ..support.errors import StoreError
from ..support.files import home
from ..support.folders import data_folder, free_name, is_left_in_cache, move, moving
from .database import Database

NAME = "runs.db"
_log = logging.getLogger("surehand")

_DIVERGED = """SELECT DISTINCT run FROM old.surehand_events AS theirs JOIN main.surehand_events AS ours
    USING (run, position) WHERE theirs.data != ours.data"""
_MERGE = (
    f"CREATE TEMP TABLE diverged AS {_DIVERGED}",
    # A run that both stores have, and that went on in the old one.
    """UPDATE main.surehand_runs AS ours SET status = (SELECT status FROM old.surehand_runs WHERE id = ours.id)
        WHERE id NOT IN diverged AND (SELECT COUNT(*) FROM old.surehand_events WHERE run = ours.id)
            > (SELECT COUNT(*) FROM main.surehand_events WHERE run = ours.id)""",
    """INSERT INTO main.surehand_runs SELECT * FROM old.surehand_runs
        WHERE id NOT IN (SELECT id FROM main.surehand_runs)""",
    """INSERT OR IGNORE INTO main.surehand_events SELECT * FROM old.surehand_events
        WHERE run NOT IN diverged AND run IN (SELECT id FROM main.surehand_runs)""",
    *(
        f"INSERT OR IGNORE INTO main.surehand_{table} SELECT * FROM old.surehand_{table}"
        for table in ("tokens", "files", "uses", "erasures", "settings")
    ),
    "DELETE FROM main.surehand_settings WHERE name = 'identity'",  # so that it claims the files that it gained
)


def current_location(location: str) -> str:
    """`location`, unless it names the default store, in its old place or its new one. That is moved first."""
    old = home() / NAME
    new = data_folder() / NAME
    named = os.path.realpath(os.path.expanduser(location))
    if named not in (os.path.realpath(old), os.path.realpath(new)):
        return location
    if is_left_in_cache(NAME):
        try:
            with moving("store"):
                _move_store(old, new)
        except (OSError, sqlite3.Error) as error:
            in_use = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
            cause = "another program has it open. Stop the older Surehand" if in_use else f"{error}. Fix that"
            raise StoreError(f"Cannot move the store {old} to {new}: {cause}, and try again.") from None
    if new.exists() or named != os.path.realpath(new):
        return str(new)
    return location


def _move_store(old: Path, new: Path) -> None:
    if not is_left_in_cache(NAME):  # another process was first
        return
    _make_one_file(old)
    if not new.exists():
        for suffix in ("-wal", "-shm", "-journal"):  # SQLite would take those of a deleted store for this one's
            Path(f"{new}{suffix}").unlink(missing_ok=True)
        return move(old, new)
    if _merge(old, new):
        return old.unlink()
    aside = free_name(new)
    move(old, aside)
    _log.warning("Some runs went on differently in %s and in %s. The first is now %s.", old, new, aside)


def _make_one_file(path: Path) -> None:
    """SQLite writes the committed part of its log into the file. It refuses while another program has the store."""
    with closing(sqlite3.connect(path, timeout=2)) as connection:
        connection.execute("PRAGMA journal_mode = DELETE")


def _merge(old: Path, new: Path) -> bool:
    """Add the old store's rows to the new one. Returns whether it now has them all."""
    with closing(Database(str(new))) as target:
        with closing(Database(str(old))) as source:
            _rename_clashing_tokens(source, target)
        _make_one_file(old)
        target.query("ATTACH ? AS old", [str(old)])
        with target.transaction(flush=True):
            for statement in _MERGE:
                target.query(statement)
        return not target.query("SELECT 1 FROM diverged")


def _rename_clashing_tokens(source: Database, target: Database) -> None:
    """Two tokens of one name may be two people's. The old one takes its runs and uploads along to a new name."""
    hashes = dict(target.query("SELECT name, hash FROM surehand_tokens"))
    tokens = dict(source.query("SELECT name, hash FROM surehand_tokens"))
    for name, hash in tokens.items():
        if name not in hashes or hash in hashes.values():
            continue
        names = (f"{name}-{number}" for number in itertools.count(2))
        renamed = next(other for other in names if other not in hashes and other not in tokens)
        with source.transaction():
            source.query("UPDATE surehand_tokens SET name = ? WHERE name = ?", [renamed, name])
            for table in ("surehand_runs", "surehand_files"):
                source.query(f"UPDATE {table} SET owner = ? WHERE owner = ?", [renamed, name])
        _log.warning("Two stores had a token named %s. That of the cache folder is now named %s.", name, renamed)
