"""A model for tests, which replies from a script."""

import re
from collections.abc import AsyncIterator, Callable, Iterable
from dataclasses import replace

from ..core.events import Usage
from ..core.messages import Call
from ..core.model import Model, Reply, Request
from ..support.errors import ModelError

Line = str | Call | list[Call] | Reply


def _as_reply(line: Line, request: Request) -> Reply:
    if isinstance(line, Reply):
        return line
    if isinstance(line, list):
        return Reply(calls=tuple(line))
    if not isinstance(line, str):
        return Reply(calls=(line,))
    from ..formats.reader import read_reply  # noqa: PLC0415 - slow: it compiles many patterns

    return read_reply(line, () if request.output else request.tools)


class ScriptedModel(Model):
    """Takes its replies in order, or a function from a request to one.

    A reply is a `Call`, a list of calls, or text, which is read as a remote model's would be.
    """

    def __init__(self, script: Iterable[Line] | Callable[[Request], Line], *, context: int = 8192) -> None:
        lines = iter(() if callable(script) else [script] if isinstance(script, str) else script)
        self._next = script if callable(script) else lambda _: next(lines, None)
        self.context = context
        self.requests: list[Request] = []
        """Every request so far."""

    async def generate(self, request: Request) -> AsyncIterator[str | Reply]:
        self.requests.append(request)
        line = self._next(request)
        if line is None:
            raise ModelError(f"The script has no reply for request {len(self.requests)}. Add one.")
        reply = _as_reply(line, request)
        pieces = re.findall(r"\s*\S+|\s+", reply.text)
        if not reply.problem:
            for piece in pieces:
                yield piece
        if reply.usage == Usage():
            reply = replace(reply, usage=Usage(generated=len(pieces) + len(reply.calls)))
        yield reply
