"""Changes to a request that a server asks for by refusing it.

They are learnt from its errors, and not from its address, because one model is served under many.
"""

import copy
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any

from . import opaque
from .errors import ServerError
from .request import NO_WORDS

Body = dict[str, Any]
# Sent unasked, and dropped when a server complains of them.
_OPTIONAL = (
    "stream_options",
    "chat_template_kwargs",
    "response_format",
    "temperature",
    "max_tokens",
    "stop",
    "tool_choice",
)
_UNSIGNED = {"google": {"thought_signature": "skip_thought_signature_validator"}}  # Google's value for foreign calls


def _replies(body: Body) -> list[Body]:
    return [turn for turn in body["messages"] if turn["role"] == "assistant"]


def _switch_reasoning_off(body: Body) -> None:
    if "tools" in body:
        body.setdefault("reasoning_effort", "none")


def _answer_results(body: Body) -> None:
    """Mistral lets no user speak right after a tool."""
    turns: list[Body] = []
    for turn in body["messages"]:
        if turn["role"] == "user" and turns and turns[-1]["role"] == "tool":
            turns.append({"role": "assistant", "content": NO_WORDS})
        turns.append(turn)
    body["messages"] = turns


def _add_empty_thoughts(body: Body) -> None:
    """For the turns that a strategy, another model or a client wrote."""
    for turn in _replies(body):
        turn.setdefault("reasoning_content", "")


def _mark_unsigned_calls(body: Body) -> None:
    for turn in _replies(body):
        if calls := turn.get("tool_calls"):
            calls[0].setdefault(opaque.SIGNATURE, _UNSIGNED)


def _drop(body: Body, field: str) -> None:
    if field in opaque.FIELDS:
        for turn in _replies(body):
            for holder in (turn, *turn.get("tool_calls", ())):
                holder.pop(field, None)
    elif field == "max_tokens" and field in body:
        body["max_completion_tokens"] = body.pop(field)
    else:
        body.pop(field, None)


# By the error that asks for each.
_DEMANDS: dict[str, Callable[[Body], None]] = {
    r"reasoning_effort.*\bnone\b|tools with reasoning_effort": _switch_reasoning_off,
    r"role 'user' after role 'tool'|roles must alternate": _answer_results,
    r"reasoning_content.*(passed back|missing)|missing.*reasoning_content": _add_empty_thoughts,
    r"thought_signature": _mark_unsigned_calls,
}


class Adjustments:
    def __init__(self, own_fields: Collection[str]) -> None:
        """`own_fields` are the user's, and are never dropped."""
        self._droppable = [field for field in (*_OPTIONAL, *opaque.FIELDS) if field not in own_fields]
        self._learnt: set[str] = set()  # keys of `_DEMANDS`, and names of fields to drop

    def apply(self, body: Body) -> Body:
        return self._adjusted(body, self._learnt)

    def learn(self, error: ServerError, sent: Body) -> bool:
        """Whether the error asks for something that would change the request."""
        for name in self._asked_by(error):
            if self._adjusted(copy.deepcopy(sent), self._learnt | {name}) != sent:
                self._learnt.add(name)
                return True
        return False

    def _adjusted(self, body: Body, names: set[str]) -> Body:
        for pattern, meet in _DEMANDS.items():
            if pattern in names:
                meet(body)
        for field in names.difference(_DEMANDS):
            _drop(body, field)
        return body

    def _asked_by(self, error: ServerError) -> Iterator[str]:
        demands = [pattern for pattern in _DEMANDS if re.search(pattern, error.message, re.IGNORECASE)]
        if demands:  # a field that is demanded is named too, and must not be dropped for that
            yield from demands
        elif error.status in (400, 422):
            yield from (field for field in self._droppable if re.search(rf"\b{field}\b", error.message))
