"""The schema, as the steps that make it. A released step is never edited: a change is one more step."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .damage import UNREADABLE
from .records import records_in, use_rows

Query = Callable[..., list[Any]]


def _link_turns(query: Query) -> None:
    """Schema 1 rows keep their own copy of the earlier messages. They gain a parent, and their user as the owner."""
    previous: dict[str, str] = {}
    rows = query("SELECT id, conversation, owner FROM surehand_runs ORDER BY created")
    ids = {id for id, _, _ in rows}
    for id, conversation, owner in rows:
        parent = previous.get(conversation)
        with suppress(*UNREADABLE):  # a damaged row is reported when it is opened
            start = json.loads(query("SELECT start FROM surehand_runs WHERE id = ?", [id])[0][0])
            named = start["setup"].get("after", parent)  # only a server's runs name theirs
            parent = named if named is None or named in ids else parent
            owner = owner or ("" if start["user"] is None else str(start["user"]))
        query("UPDATE surehand_runs SET parent = ?, owner = ? WHERE id = ?", [parent, owner, id])
        previous[conversation] = id


def _note_files(query: Query) -> None:
    """Fill `surehand_uses` from the rows of schema 1."""
    insert = "INSERT INTO surehand_uses VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING"
    for (id,) in query("SELECT id FROM surehand_runs"):
        sql = "SELECT start FROM surehand_runs WHERE id = ? UNION ALL SELECT data FROM surehand_events WHERE run = ?"
        for (data,) in query(sql, [id, id]):
            with suppress(*UNREADABLE):
                for row in use_rows(records_in(json.loads(data))):
                    query(insert, [*row, id, None])
    for id, record in query("SELECT id, record FROM surehand_files"):
        with suppress(*UNREADABLE):
            for row in use_rows([json.loads(record)]):
                query(insert, [*row, None, id])


MIGRATIONS: tuple[tuple[str | Callable[[Query], None], ...], ...] = (
    (
        """CREATE TABLE surehand_runs (id TEXT PRIMARY KEY, conversation TEXT NOT NULL, owner TEXT NOT NULL,
            created DOUBLE PRECISION NOT NULL, status TEXT NOT NULL, question TEXT NOT NULL, mark TEXT NOT NULL,
            start TEXT NOT NULL)""",
        "CREATE INDEX surehand_runs_by_owner ON surehand_runs (owner, created)",
        "CREATE INDEX surehand_runs_by_time ON surehand_runs (created)",
        "CREATE INDEX surehand_runs_by_conversation ON surehand_runs (conversation)",
        """CREATE TABLE surehand_events (run TEXT NOT NULL REFERENCES surehand_runs ON DELETE CASCADE,
            position INTEGER NOT NULL, data TEXT NOT NULL, PRIMARY KEY (run, position))""",
        "CREATE INDEX surehand_runs_unfinished ON surehand_runs (created) WHERE status = 'running'",
        """CREATE TABLE surehand_tokens (hash TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE,
            created DOUBLE PRECISION NOT NULL, tools TEXT NOT NULL, rate INTEGER NOT NULL)""",
        """CREATE TABLE surehand_files (id TEXT PRIMARY KEY, owner TEXT NOT NULL, created DOUBLE PRECISION NOT NULL,
            record TEXT NOT NULL)""",
    ),
    (
        "ALTER TABLE surehand_runs ADD COLUMN parent TEXT",
        "ALTER TABLE surehand_runs ADD COLUMN linked INTEGER NOT NULL DEFAULT 0",  # its history is its parent's
        "ALTER TABLE surehand_runs ADD COLUMN request_key TEXT",
        "ALTER TABLE surehand_runs ADD COLUMN title TEXT",  # of its conversation
        "CREATE INDEX surehand_runs_by_parent ON surehand_runs (parent)",
        "CREATE UNIQUE INDEX surehand_runs_by_key ON surehand_runs (owner, request_key)",
        _link_turns,
        """CREATE TABLE surehand_leases (subject TEXT PRIMARY KEY, kind TEXT NOT NULL, conversation TEXT NOT NULL,
            token TEXT NOT NULL, machine TEXT NOT NULL, pid INTEGER NOT NULL, started DOUBLE PRECISION NOT NULL,
            expires DOUBLE PRECISION NOT NULL)""",
        "CREATE TABLE surehand_settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
        "INSERT INTO surehand_settings SELECT 'locked', 'yes' FROM surehand_tokens LIMIT 1",
        """CREATE TABLE surehand_uses (file TEXT NOT NULL, path TEXT NOT NULL, ours INTEGER NOT NULL,
            run TEXT REFERENCES surehand_runs ON DELETE CASCADE,
            upload TEXT UNIQUE REFERENCES surehand_files ON DELETE CASCADE, UNIQUE (run, path))""",
        "CREATE INDEX surehand_uses_by_file ON surehand_uses (file)",
        """CREATE TABLE surehand_erasures (file TEXT NOT NULL, path TEXT NOT NULL, ours INTEGER NOT NULL,
            PRIMARY KEY (file, path, ours))""",
        _note_files,
        """CREATE TABLE surehand_facts (owner TEXT NOT NULL, topic TEXT NOT NULL, text TEXT NOT NULL,
            updated DOUBLE PRECISION NOT NULL, PRIMARY KEY (owner, topic))""",
    ),
)
