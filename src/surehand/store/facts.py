"""What is remembered about each user, across conversations."""

import time
from dataclasses import dataclass
from typing import Any

from ..core.run_state import owner_of
from ..core.values import clean
from ..support.errors import UsageError
from .database import Database

MAX_FACTS = 1000  # of one user
MAX_LENGTH = 500  # characters of a topic and its fact


@dataclass(frozen=True)
class Fact:
    """What the `memory` tool has kept under one topic."""

    topic: str
    text: str
    updated: float  # seconds since 1970


def _topic(written: str) -> str:
    """So that `Home_City` replaces `home city`."""
    return " ".join(clean(written).replace("_", " ").replace("\0", "").casefold().split())


class Facts:
    """`user` is what a run is given. Runs without one share their facts."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self, user: Any = None) -> list[Fact]:
        """The newest first."""
        sql = "SELECT topic, text, updated FROM surehand_facts WHERE owner = ? ORDER BY updated DESC"
        return [Fact(*row) for row in self._database.query(sql, [owner_of(user)])]

    def keep(self, topic: str, text: str, user: Any = None) -> None:
        """It replaces what the topic held."""
        topic = _topic(topic)
        text = clean(text).replace("\0", "").strip()
        if not (topic and text) or len(topic + text) > MAX_LENGTH:
            raise UsageError(f"A fact needs a topic and a text, of at most {MAX_LENGTH} characters together.")
        with self._database.transaction():
            if sum(fact.topic != topic for fact in self.all(user)) >= MAX_FACTS:
                raise UsageError(f"A user can have {MAX_FACTS} facts. Delete one first.")
            self._database.query(
                "INSERT INTO surehand_facts VALUES (?, ?, ?, ?) "
                "ON CONFLICT (owner, topic) DO UPDATE SET text = excluded.text, updated = excluded.updated",
                [owner_of(user), topic, text, time.time()],
            )

    def delete(self, topic: str, user: Any = None) -> bool:
        """Whether there was such a topic."""
        if not any(fact.topic == _topic(topic) for fact in self.all(user)):
            return False
        self._database.query(
            "DELETE FROM surehand_facts WHERE owner = ? AND topic = ?", [owner_of(user), _topic(topic)]
        )
        self._database.scrub()
        return True
