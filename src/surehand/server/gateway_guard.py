"""The guard, for calls that a client of the gateway would run. Nobody is there to approve a doubtful one."""

from collections.abc import Sequence
from dataclasses import replace

from ..core.messages import Call, Message
from ..core.model import Reply, Request
from ..core.openai import ERROR
from ..policy import guard

_EVEN_IF_DEMANDED = (guard.REPEATED, guard.REJECTED, guard.UNCONFIRMED)


def distinct(calls: Sequence[Call]) -> tuple[Call, ...]:
    """A call that comes twice in one reply would have its effect twice."""
    kept: list[Call] = []
    for call in calls:
        if not any(guard.is_same(call, other) for other in kept):
            kept.append(call)
    return tuple(kept)


def _error(request: Request, call: Call) -> str | None:
    verdict = guard.check_call(request.messages, request.tools, call)
    if request.must_call:  # the client's program asked for the call, and may want its values made up
        return verdict.reason if verdict.reason in _EVEN_IF_DEMANDED else None
    if verdict.kind == "doubt":
        return guard.UNCONFIRMED
    return verdict.reason or None


def refusal(request: Request, reply: Reply, is_typed: bool = False) -> list[Message]:
    """What the model is told if the guard refuses its reply, and nothing if it passes."""
    if reply.calls:
        return _refused_calls(request, reply)
    reason = guard.FALSE_CLAIM if reply.false_claim else ""
    if not (reason or is_typed):
        reason = guard.check_answer(request.messages, reply.text, request.today).reason
    return [Message("assistant", reply.text), Message("note", reason)] if reason else []


def _refused_calls(request: Request, reply: Reply) -> list[Message]:
    """The calls that passed are left out, since none of them has run: the model makes them again."""
    errors = [(call, error) for call in reply.calls if (error := _error(request, call))]
    if not errors:
        return []
    results = [Message("tool", ERROR + error, (replace(call, error=error),)) for call, error in errors]
    return [Message("assistant", reply.text, tuple(call for call, _ in errors)), *results]
