"""What the two APIs' requests share. Each field is honoured, is harmless to ignore, or is refused by its name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, Field

MAX_TOOLS = 1024
Verbosity = Literal["low", "medium", "high"]


class Refusal(HTTPException):
    """A 400 that names a field."""

    def __init__(self, field: str, reason: str) -> None:
        self.field = field[:100]
        self.reason = reason
        super().__init__(400, {"message": f"{self.field}: {reason}", "param": self.field})


@dataclass(frozen=True)
class Unsupported:
    """A field that would change the answer, unless it is null or has one of the `harmless` values."""

    reason: str
    harmless: tuple[Any, ...] = ()


IGNORED = None
Rules = Mapping[str, "Unsupported | Rules | None"]

_UNKNOWN = Unsupported("The gateway does not know this field. Leave it out.")
NO_LOGPROBS = Unsupported("The gateway gives no log probabilities. Leave them out.", (False, 0))
LITTLE_THINKING = Unsupported(
    "A request cannot make the model think more. Send none, minimal or low.", ("none", "minimal", "low")
)
SHARED_RULES: Rules = {
    "moderation": Unsupported("The gateway has no moderation model. Give the served agent on_question and on_answer."),
    "prompt_cache_key": IGNORED,
    "prompt_cache_options": {
        "comparison_response_id": IGNORED,
        "mode": IGNORED,
        "prewarm": Unsupported("Every request gets an answer. Send an ordinary one to fill the cache.", (False,)),
        "ttl": IGNORED,
    },
    "prompt_cache_retention": IGNORED,
    "safety_identifier": IGNORED,
    "service_tier": IGNORED,
    "store": IGNORED,
    "top_logprobs": NO_LOGPROBS,
    "user": IGNORED,
}


def check_fields(fields: Mapping[str, Any] | None, rules: Rules, within: str = "") -> None:
    """Refuse the first field that the rules do not let pass."""
    for name, value in (fields or {}).items():
        rule = rules.get(name, _UNKNOWN)
        if value is None or rule is None:
            continue
        if isinstance(rule, Unsupported):
            if value not in rule.harmless:
                raise Refusal(within + name, rule.reason)
        elif isinstance(value, dict):
            check_fields(value, rule, f"{within}{name}.")
        else:
            raise Refusal(within + name, "It must be an object.")


class Body(BaseModel):
    """The fields that are honoured are declared. The others are kept for `check_fields`."""

    model_config = ConfigDict(extra="allow")

    model: str = ""
    tools: list[dict[str, Any]] | None = Field(None, max_length=MAX_TOOLS)
    tool_choice: Literal["auto", "none", "required"] | dict[str, Any] | None = None
    parallel_tool_calls: bool | None = None
    stream: bool | None = None
    temperature: float | None = Field(None, ge=0, le=2)
    top_p: float | None = Field(None, ge=0, le=1)
    top_k: int | None = Field(None, ge=0)
