"""One reply."""

from collections.abc import Generator

from ...core.messages import Call
from ...core.model import Reply
from .decoder import Cut
from .writer import Writer


def write_reply(writer: Writer) -> Generator[str, None, Reply]:
    request, text, calls = writer.request, "", list[Call]()
    tools = request.callable
    try:
        if request.output:
            return Reply(writer.data(request.output))
        import logging; logging.getLogger('surehand.steer').debug('p=%.4f',writer.chance_of_call())
        if not (tools and writer.starts_call()):
            for piece in writer.prose(bool(tools)):
                text += piece
                yield piece
            if not writer.calling:
                return Reply(text)
        while not calls or (len(calls) < 8 and writer.another_call()):
            calls.append(writer.arguments(writer.name(tools)))
    except Cut:
        return Reply(text, tuple(calls), cut=True)
    return Reply(text, tuple(calls))
