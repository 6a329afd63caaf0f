"""Keep a conversation inside the context. Whole turns go, so a call never loses its result."""

import functools
import json
from collections.abc import Sequence

from ..core.events import Compacted
from ..core.messages import SUMMARY, Message, current_turn
from ..core.model import Model, Request, whole_reply
from ..core.run_state import RunState
from ..support.errors import ContextOverflow
from ..support.excerpt import excerpt
from ..support.words import estimate_tokens, is_chinese

_ASK = {
    False: "Sum up the conversation above in a short list. Keep every name, number, decision and wish of the user's.",
    True: "请用简短的列表总结以上对话，保留所有名称、数字、决定和用户的要求。",
}
_SMALLEST_RESULT = 64  # tokens
_tokens = functools.lru_cache(maxsize=1024)(estimate_tokens)


def _size(message: Message) -> int:
    size = 4 + _tokens(message.text)
    if message.role == "assistant":
        size += sum(16 + _tokens(json.dumps(call.arguments, ensure_ascii=False)) for call in message.calls)
    return size


def check(request: Request, context: int, limit: int | None) -> None:
    """Some servers cut a long prompt silently, so earlier turns get at most three quarters of the context."""
    earlier = request.messages[: -len(current_turn(request.messages))]
    if not any(message.role == "user" for message in earlier):
        return
    limit = limit or context * 3 // 4
    if sum(_size(message) for message in earlier if message.role != "system") > limit:
        raise ContextOverflow(f"The earlier turns take more than {limit} tokens.")


async def compact(run: RunState, overflow: ContextOverflow, model: Model, summarise: bool) -> Compacted:
    """Halve the history, or else the results. Each compaction costs a re-read, so it is a large one."""
    messages = run.messages
    questions = [index for index, message in enumerate(messages) if message.role == "user"]
    has_history = len(questions) > 1
    if has_history and estimate_tokens(messages[questions[-1]].text) < model.context:
        turns = len(questions) // 2
        dropped = tuple(messages[index].text[:60] for index in questions[:-turns])
        if not summarise:
            return Compacted(turns, None, dropped)
        summary = await _summarise(model, messages[: questions[-turns]])
        return Compacted(turns, None, dropped, summary or _earlier_summary(messages))

    results = [estimate_tokens(message.text) for message in current_turn(messages) if message.role == "tool"]
    limits = [event.result_tokens for event in run.events if isinstance(event, Compacted) and event.result_tokens]
    limit = min([max(results, default=0), *limits]) // 2
    if limit < _SMALLEST_RESULT:
        raise overflow
    return Compacted(1, limit, summary=_earlier_summary(messages))


def _earlier_summary(messages: Sequence[Message]) -> str:
    for message in messages:
        if message.role == "note" and message.text.startswith(SUMMARY):
            return message.text.removeprefix(SUMMARY)
    return ""


def _line(message: Message) -> str:
    speaker = message.calls[0] if message.role == "tool" else message.role
    return f"{speaker}: {message.text}"


async def _summarise(model: Model, messages: Sequence[Message]) -> str:
    transcript = "\n".join(_line(message) for message in messages if message.text and message.role != "system")
    asked = " ".join(message.text for message in messages if message.role in ("user", "note"))
    text = f"{excerpt(transcript, model.context * 2 // 3, asked)}\n\n{_ASK[is_chinese(asked)]}"
    reply = await whole_reply(model, Request((Message("user", text),), max_tokens=min(400, model.context // 8)))
    return reply.text.strip()
