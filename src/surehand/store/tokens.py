"""A server's tokens. Only their hashes are kept."""

import hashlib
import json
import re
import secrets
import time
from collections.abc import Iterable
from dataclasses import dataclass

from ..support.errors import UsageError, suggest
from .database import Conflict
from .runs import Store

PREFIX = "surehand_"
RATE = 120
_LOCK = "INSERT INTO surehand_settings VALUES ('locked', 'yes') ON CONFLICT DO NOTHING"


@dataclass(frozen=True)
class Token:
    name: str  # owns the runs and files, so a new token of the same name takes them over
    created: float
    tools: frozenset[str] | None  # None for all
    rate: int  # requests a minute


def _hash(secret: str) -> str:
    """A secret has 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Tokens:
    def __init__(self, store: Store) -> None:
        self._database = store.database

    def create(self, name: str, *, tools: Iterable[str] | None = None, rate: int = RATE) -> str:
        """The secret, which cannot be shown again."""
        if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
            raise UsageError(f"{name!r} cannot name a token. Use up to 64 letters, digits and the marks _ . @ -")
        if not 0 < rate <= 1_000_000_000:
            raise UsageError(f"A token's rate is its requests a minute, from 1 to a billion, not {rate}.")
        secret = PREFIX + secrets.token_hex(32)
        row = [_hash(secret), name, time.time(), json.dumps(None if tools is None else sorted(tools)), rate]
        try:
            with self._database.transaction(flush=True):
                self._database.query("INSERT INTO surehand_tokens VALUES (?, ?, ?, ?, ?)", row)
                self._database.query(_LOCK)
        except Conflict:
            raise UsageError(f"There is a token named {name!r} already. Revoke it, or choose another name.") from None
        return secret

    def _select(self, clause: str, *values: str) -> list[Token]:
        rows = self._database.query(f"SELECT name, created, tools, rate FROM surehand_tokens {clause}", values)
        return [
            Token(name, created, None if tools == "null" else frozenset(json.loads(tools)), rate)
            for name, created, tools, rate in rows
        ]

    def find(self, secret: str) -> Token | None:
        return next(iter(self._select("WHERE hash = ?", _hash(secret))), None)

    def all(self) -> list[Token]:
        return self._select("ORDER BY name")

    def exist(self) -> bool:
        return bool(self._select("LIMIT 1"))

    def is_locked(self) -> bool:
        """Whether every client needs a token. That holds from the first token until `unlock`."""
        sql = "SELECT 1 FROM surehand_settings WHERE name = 'locked' UNION SELECT 1 FROM surehand_tokens"
        return bool(self._database.query(sql))

    def unlock(self) -> None:
        with self._database.transaction():
            if names := [token.name for token in self.all()]:
                raise UsageError(f"There are still tokens: {', '.join(names)}. Revoke them first, and then unlock.")
            self._database.query("DELETE FROM surehand_settings WHERE name = 'locked'")

    def revoke(self, name: str) -> None:
        if name not in (names := [token.name for token in self.all()]):
            raise UsageError(f"There is no token named {name!r}. {suggest(name, names)}")
        with self._database.transaction(flush=True):
            self._database.query(_LOCK)
            self._database.query("DELETE FROM surehand_tokens WHERE name = ?", [name])
