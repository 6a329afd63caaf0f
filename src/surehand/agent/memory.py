"""Keep a conversation inside the context. Whole turns go, so a call never loses its result."""

import functools
import json
from collections.abc import Sequence

from ..core.events import Compacted
from ..core.messages import SUMMARY, Message, current_turn
from ..core.model import Model, Request, whole_reply
from ..core.run import Run
from ..support.errors import ContextOverflow
from ..support.excerpt import excerpt
from ..support.words import estimate_tokens, is_chinese

_ASK = {
    False: "Sum up the conversation above in a short list. Keep every name, number, decision and wish of the user's.",
    True: "请用简短的列表总结以上对话，保留所有名称、数字、决定和用户的要求。",
}
_tokens = functools.lru_cache(maxsize=1024)(estimate_tokens)


def _size(message: Message) -> int:
    calls = [json.dumps(call.arguments, ensure_ascii=False) for call in message.calls if message.role == "assistant"]
    return 4 + _tokens(message.text) + sum(16 + _tokens(call) for call in calls)


def check(request: Request, context: int, limit: int | None) -> None:
    """Some servers cut a long prompt silently, so earlier turns get at most three quarters of the context."""
    earlier = request.messages[: -len(current_turn(request.messages))]
    limit = limit or context * 3 // 4
    if any(m.role == "user" for m in earlier) and sum(_size(m) for m in earlier if m.role != "system") > limit:
        raise ContextOverflow(f"The earlier turns take more than {limit} tokens.")


async def compact(run: Run, overflow: ContextOverflow, model: Model, summarise: bool) -> Compacted:
    """Halve the history, or else the results. Each compaction costs a re-read, so it is a large one."""
    messages = run.messages
    starts = [i for i, message in enumerate(messages) if message.role == "user"]
    summary = next(
        (m.text.removeprefix(SUMMARY) for m in messages if m.role == "note" and m.text.startswith(SUMMARY)), ""
    )
    if len(starts) > 1 and estimate_tokens(messages[starts[-1]].text) < model.context:
        turns = len(starts) // 2
        dropped = tuple(messages[i].text[:60] for i in starts[:-turns])
        summary = (await _summary(model, messages[: starts[-turns]]) or summary) if summarise else ""
        return Compacted(turns, None, dropped, summary)
    largest = max((estimate_tokens(m.text) for m in current_turn(messages) if m.role == "tool"), default=0)
    earlier = [e.result_tokens for e in run.events if isinstance(e, Compacted) and e.result_tokens]
    if (limit := min([largest, *earlier]) // 2) < 64:
        raise overflow
    return Compacted(1, limit, summary=summary)


async def _summary(model: Model, messages: Sequence[Message]) -> str:
    lines = [
        f"{m.calls[0] if m.role == 'tool' else m.role}: {m.text}" for m in messages if m.text and m.role != "system"
    ]
    asked = " ".join(message.text for message in messages if message.role in ("user", "note"))
    text = f"{excerpt(chr(10).join(lines), model.context * 2 // 3, asked)}\n\n{_ASK[is_chinese(asked)]}"
    reply = await whole_reply(model, Request((Message("user", text),), max_tokens=min(400, model.context // 8)))
    return reply.text.strip()
