"""The request of /v1/responses, turned into a chat request."""

from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from .chat import Chat
from .fields import (
    IGNORED,
    LITTLE_THINKING,
    NO_LOGPROBS,
    SHARED_RULES,
    Body,
    Refusal,
    Rules,
    Unsupported,
    Verbosity,
    check_fields,
)
from .responses_input import NO_STATE, to_messages

_NO_CUTS = "The gateway never shortens a conversation. Leave this out, and shorten `input` on context_length_exceeded."
_STANDARD_ONLY = "The gateway has no other mode of reasoning. Leave this out."
RULES: Rules = {
    **SHARED_RULES,
    "access_programs": IGNORED,
    "background": Unsupported("The gateway answers while the client waits. Leave this out.", (False,)),
    "background_options": IGNORED,
    "context_management": Unsupported(_NO_CUTS, ([],)),
    "conversation": Unsupported(NO_STATE),
    "image": IGNORED,  # an image itself is refused
    "max_tool_calls": IGNORED,  # it counts only the tools that OpenAI runs, which are refused
    "previous_response_id": Unsupported(NO_STATE),
    "prompt": Unsupported("The gateway keeps no prompts. Send the text in `instructions`."),
    "reasoning": {
        "context": IGNORED,
        "effort": LITTLE_THINKING,
        "experimental": Unsupported(_STANDARD_ONLY, ({},)),
        "generate_summary": IGNORED,
        "mode": Unsupported(_STANDARD_ONLY, ("standard",)),
        "summary": IGNORED,
    },
    "storage_routing": IGNORED,
    "stream_options": IGNORED,
    "truncation": Unsupported(_NO_CUTS, ("disabled",)),
}
_NAMES = {"messages": "input", "response_format": "text.format", "max_completion_tokens": "max_output_tokens"}


class TextOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: dict[str, Any] | None = None
    verbosity: Verbosity | None = None


class Responses(Body):
    input: str | list[dict[str, Any]] = Field(default_factory=list)
    instructions: str | None = None
    text: TextOptions | None = None
    max_output_tokens: int | None = Field(None, gt=0)
    include: list[str] | None = None
    metadata: dict[str, Any] | None = None

    def to_chat(self) -> Chat:
        """The checked request, as chat completions would take it."""
        check_fields(self.model_extra, RULES)
        if "message.output_text.logprobs" in (self.include or ()):  # the others add to items that never come
            raise Refusal("include", NO_LOGPROBS.reason)
        text = self.text or TextOptions()
        fields = {name: getattr(self, name) for name in Body.model_fields}
        fields |= {
            "messages": to_messages(self.instructions, self.input),
            "tool_choice": _tool_choice(self.tool_choice),
            "response_format": _response_format(text.format),
            "verbosity": text.verbosity,
            "max_completion_tokens": self.max_output_tokens,
        }
        return Chat.model_validate(fields)

    def name_of(self, field: str) -> str:
        """What the client called a field of `to_chat`."""
        return _NAMES.get(field, field)


def _tool_choice(choice: Any) -> Any:
    match choice:
        case {"type": "function"}:
            return {"type": "function", "function": choice}
        case {"type": "allowed_tools", "tools": list(tools)}:
            named = [{"function": tool} for tool in tools]
            return {"type": "allowed_tools", "allowed_tools": choice | {"tools": named}}
    return choice


def _response_format(wanted: dict[str, Any] | None) -> dict[str, Any] | None:
    if wanted and wanted.get("type") == "json_schema":
        return {"type": "json_schema", "json_schema": wanted}
    return wanted
