"""From what a server has sent to a `Reply`."""

import re
from collections.abc import Sequence
from dataclasses import replace

from ...core.events import Usage
from ...core.messages import Call
from ...core.model import Reply, Request
from ...core.tools import Tool
from ...core.values import clean
from ...formats.dialects import make_call
from ...formats.lenient import Unreadable
from ...formats.reader import read_reply
from ...support.errors import ModelError
from ...support.words import estimate_tokens
from . import repairs
from .collector import Collector
from .errors import BadCall, Transient
from .request import aliases

# Reasons for the end of a reply, as providers spell them.
_CUT = ("length", "model_length", "max_tokens", "model_context_window_exceeded")
_BROKEN = ("error", "abort", "network_error", "insufficient_system_resource")
_FILTERED = re.compile(r"content_filter|safety|sensitive|recitation|prohibited_content|blocklist")
_MALFORMED = "malformed_function_call"
_LOST = "it announced a tool call, and sent none"


def check_finish(url: str, finish: str | None) -> None:
    """Raise unless the model itself, or the limit on tokens, has ended the reply."""
    if not finish:
        raise Transient(f"{url} ended its reply early: check the server's log, and ask again.")
    if finish in _BROKEN:
        raise Transient(f"{url} broke off its reply ({finish}): check the server's log, and ask again.")
    if _MALFORMED in finish:
        raise BadCall(_MALFORMED)
    if _FILTERED.search(finish):
        raise ModelError(f"The content filter of {url} stopped the reply: reword the question, or use another model.")


def tools_to_read(request: Request) -> Sequence[Tool]:
    return () if request.output else request.tools


class Reader:
    def __init__(self, request: Request, native: bool) -> None:
        self._tools = tools_to_read(request)
        self._by_name = {tool.name: tool for tool in self._tools}
        self._offered = self._by_name
        if native:
            self._offered = {alias: self._by_name[name] for name, alias in aliases(self._tools).items()}
        self._is_retry = request.messages[-1].role == "note"

    def read(self, collected: Collector) -> Reply:
        is_cut = collected.finish in _CUT
        reply = self._from_text("".join(collected.text))
        try:
            if collected.calls:
                text = "" if reply.problem else repairs.without_stray_tags(reply.text)
                reply = Reply(text, self._calls(collected))
            elif not (is_cut or reply.calls or reply.problem):
                reply = self._look_for_lost_calls(reply, collected)
            if is_cut and reply.calls:
                raise Unreadable("it was cut off")
        except Unreadable as error:
            reply = Reply(reply.text, problem=error.problem)
        return replace(reply, usage=_usage(collected), cut=is_cut)

    def read_rejected(self, collected: Collector, error: BadCall) -> Reply:
        """We may be able to read what the server could not. If it has read other calls, the model makes all again."""
        text = self._from_text("".join(collected.text)).text
        calls = self._from_text(error.written).calls
        has_other_calls = any(fragment.is_whole for fragment in collected.calls)
        if calls and not has_other_calls:
            return Reply(text, calls, _usage(collected))
        return Reply(text, usage=_usage(collected), problem=str(error))

    def _from_text(self, written: str) -> Reply:
        written = clean(written).replace("<\u200b", "<")  # the model may imitate a defused tag
        if self._tools:
            written = repairs.with_opening_tag(written, self._offered)
        reply = read_reply(written, self._tools)
        calls = [replace(call, name=self._name_in_text(call.name)) for call in reply.calls]
        return replace(reply, calls=tuple(calls))

    def _name_in_text(self, name: str) -> str:
        return name if name in self._by_name else repairs.real_name(name, self._offered)

    def _calls(self, collected: Collector) -> tuple[Call, ...]:
        calls = []
        for fragment in collected.calls:
            call = make_call(repairs.real_name(fragment.name, self._offered), fragment.arguments, self._by_name)
            calls.append(replace(call, arguments=repairs.without_quote_tokens(call.arguments)))
        return tuple(calls)

    def _look_for_lost_calls(self, reply: Reply, collected: Collector) -> Reply:
        if not self._tools:
            return reply
        if not reply.text and (calls := self._from_text(repairs.closing_calls(collected.thought)).calls):
            return Reply(calls=calls)
        # Some servers announce calls after every reply, so a second try is believed.
        if collected.finish == "tool_calls" and not self._is_retry:
            return replace(reply, problem=str(BadCall(_LOST)))
        return reply


def _usage(collected: Collector) -> Usage:
    """With an estimate where the server counts nothing, so that `max_tokens` still holds."""
    if collected.usage.generated:
        return collected.usage
    arguments = [fragment.arguments for fragment in collected.calls]
    written = "".join([collected.thought, *collected.text, *arguments])
    return replace(collected.usage, generated=estimate_tokens(written))
