"""List, search and name an owner's conversations."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from .damage import UNREADABLE
from .runs import Store

_BATCH = 200  # conversations that a search lists at a time
_NEWEST = """SELECT conversation, updated, title, (
        SELECT question FROM surehand_runs WHERE conversation = latest.conversation AND owner = latest.owner
        ORDER BY created LIMIT 1)
    FROM (SELECT conversation, owner, MAX(created) AS updated, MAX(title) AS title FROM surehand_runs WHERE owner = ?
        GROUP BY conversation, owner HAVING MAX(created) < ? ORDER BY updated DESC LIMIT ?) AS latest
    ORDER BY updated DESC"""
_FIRST_AND_LAST_EVENTS = """SELECT data FROM surehand_runs JOIN surehand_events ON run = id
    WHERE conversation = ? AND owner = ?
    AND position IN (0, (SELECT MAX(position) FROM surehand_events WHERE run = id))"""


class Conversation(NamedTuple):
    id: str
    updated: float  # when its last run began
    title: str  # empty unless its owner has named it
    question: str  # how its first one begins


def newest(store: Store, owner: str, before: float, limit: int) -> list[Conversation]:
    rows = store.database.query(_NEWEST, [owner, before, limit])
    return [Conversation(id, updated, _text(title), _text(question)) for id, updated, title, question in rows]


def _text(value: object) -> str:
    """A damaged row is still listed, so that it can be deleted."""
    return value if isinstance(value, str) else ""


def search(store: Store, owner: str, query: str, before: float, limit: int) -> list[Conversation]:
    """The newest that hold every word of `query`, in any case, in their title, questions or answers.

    The match is made here, since SQLite folds the case of ASCII alone and the log's JSON is escaped.
    """
    words = query.casefold().split()

    def matches(conversation: Conversation) -> bool:
        text = "\n".join([conversation.title, *_questions_and_answers(store, owner, conversation.id)]).casefold()
        return all(word in text for word in words)

    return list(islice(filter(matches, _all(store, owner, before)), limit))


def _all(store: Store, owner: str, before: float) -> Iterator[Conversation]:
    while batch := newest(store, owner, before, _BATCH):
        yield from batch
        before = batch[-1].updated


def _questions_and_answers(store: Store, owner: str, id: str) -> Iterator[str]:
    """Not the model's own replies: a search must not reveal what `on_answer` took out."""
    for (data,) in store.database.query(_FIRST_AND_LAST_EVENTS, [id, owner]):
        with suppress(*UNREADABLE):
            event = json.loads(data)
            if event["type"] == "ended":
                yield _text(event["answer"])
            elif event["type"] == "said" and event["message"]["role"] == "user":
                yield _text(event["message"]["text"])


def rename(store: Store, owner: str, id: str, title: str) -> None:
    """Each run so far holds the title, so that it is erased with them."""
    sql = "UPDATE surehand_runs SET title = ? WHERE conversation = ? AND owner = ?"
    store.database.query(sql, [title or None, id, owner])
