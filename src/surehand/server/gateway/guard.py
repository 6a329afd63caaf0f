"""The guard, for calls that a client of the gateway would run. Nobody is there to approve a doubtful one."""

from collections.abc import Sequence
from dataclasses import replace

from ...core.messages import Call
from ...core.model import Request
from ...policy import guard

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


def guard_errors(request: Request, calls: Sequence[Call]) -> list[Call]:
    """The calls that the guard holds back, each with its error."""
    return [replace(call, error=error) for call in calls if (error := _error(request, call))]
