"""The served agent as a model. It runs its own tools, under its own settings."""

from functools import partial
from typing import Any

from fastapi import HTTPException, Request

from ...core.events import Said
from ...core.model import Reply
from ...core.openai import from_openai
from ...support.errors import ModelError, UsageError
from ..filters import filtered_questions
from ..idempotency import Key
from ..service import Service
from .chat import Chat
from .delivery import Items
from .fields import Refusal
from .request import output_schema, with_verbosity


def _check_settings(chat: Chat) -> None:
    is_set = {
        "functions": chat.functions,
        "tools": chat.tools,
        "tool_choice": chat.tool_choice not in (None, "auto"),
        "response_format": output_schema(chat.response_format) is not None,
        "n": chat.n not in (None, 1),
    }
    for field, value in is_set.items():
        if value:
            advice = "Leave this out, or name a model from /v1/models."
            raise Refusal(field, f"{chat.model!r} is an agent, with its own tools and settings. {advice}")


def _settings(chat: Chat, service: Service) -> dict[str, Any]:
    """A request may lower the agent's limit, and never raise it."""
    limits = [chat.max_completion_tokens or chat.max_tokens, service.choices.agent.max_tokens]
    return {"sampling": chat.sampling, "max_tokens": min(filter(None, limits), default=None)}


async def from_agent(chat: Chat, service: Service, request: Request, key: Key | None) -> Items:
    allowed = request.state.tools
    if allowed is not None and not allowed.issuperset(service.choices.default.tools):
        raise HTTPException(403, f"This token may not use all the tools of {chat.model!r}. Choose another model.")
    _check_settings(chat)
    *earlier, question = from_openai(chat.messages)
    if question.role != "user":
        raise UsageError(f"{chat.model!r} is an agent, so the conversation must end on a user's message.")
    history = await filtered_questions(service.choices.agent, with_verbosity(earlier, chat.verbosity))
    start = partial(service.start_unattended, request, question.text, history, key, _settings(chat, service))
    run = await service.once(request, key, start)
    # A stream cannot take text back, so the answer is sent once it stands.
    run = await service.runner.finished(run)
    if not isinstance(run.events[0], Said):  # `on_question` refused it
        raise UsageError(run.reason)
    if run.status == "failed":
        raise run.error or ModelError(run.reason)
    if run.status == "cancelled":
        raise HTTPException(409, f"Run {run.id} was stopped or cut off. Resume it at /api/runs/{run.id}/resume.")
    yield run.answer
    if run.status == "paused":
        yield f"{run.reason} Decide on run {run.id}."
    yield Reply(usage=run.usage, cut=run.status == "exhausted")
