"""The request of /v1/chat/completions. One of /v1/responses becomes such a request too."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt

from .fields import (
    IGNORED,
    LITTLE_THINKING,
    MAX_TOOLS,
    NO_LOGPROBS,
    SHARED_RULES,
    Body,
    Refusal,
    Rules,
    Unsupported,
    Verbosity,
    check_fields,
)

_TEXT_ONLY = "The gateway answers in text only. Leave this out."
RULES: Rules = {
    **SHARED_RULES,
    "audio": Unsupported(_TEXT_ONLY),
    "logprobs": NO_LOGPROBS,
    "metadata": IGNORED,
    "modalities": Unsupported(_TEXT_ONLY, ([], ["text"])),
    "prediction": IGNORED,  # it only saves time
    "reasoning_effort": LITTLE_THINKING,
    "web_search_options": Unsupported("The gateway runs no search for a model. Send a function tool that searches."),
}
Bias = Annotated[float, Field(ge=-100, le=100)]


class Chat(Body):
    messages: list[dict[str, Any]] = Field(min_length=1)
    functions: list[dict[str, Any]] | None = Field(None, max_length=MAX_TOOLS)
    function_call: Literal["auto", "none"] | dict[str, Any] | None = None
    response_format: dict[str, Any] | None = None
    verbosity: Verbosity | None = None
    stream_options: dict[str, Any] | None = None
    stop: str | list[str] | None = Field(None, max_length=1000)
    max_tokens: int | None = Field(None, gt=0)
    max_completion_tokens: int | None = Field(None, gt=0)
    frequency_penalty: float | None = Field(None, ge=-2, le=2)
    presence_penalty: float | None = Field(None, ge=-2, le=2)
    logit_bias: dict[NonNegativeInt, Bias] | None = None
    seed: int | None = None
    n: int | None = Field(None, ge=1, le=128)

    @property
    def stops(self) -> tuple[str, ...]:
        return tuple(filter(None, [self.stop] if isinstance(self.stop, str) else self.stop or ()))

    @property
    def sampling(self) -> dict[str, Any]:
        """The fields as they were sent. A penalty of 0 is left out, since some servers refuse the field itself."""
        given = self.model_dump(include={"temperature", "top_p", "top_k", "seed"}, exclude_none=True)
        biases = self.model_dump(include={"frequency_penalty", "presence_penalty", "logit_bias"})
        return given | {name: value for name, value in biases.items() if value}

    def to_chat(self) -> "Chat":
        """The checked request, with `functions` and `function_call` in the fields that replaced them."""
        check_fields(self.model_extra, RULES)
        if self.functions and self.tools:
            raise Refusal("functions", "Send either `functions` or `tools`, not both.")
        if self.function_call is not None and self.tool_choice is not None:
            raise Refusal("function_call", "Send either `function_call` or `tool_choice`, not both.")

        newer: dict[str, Any] = {}
        if self.functions:
            newer["tools"] = [{"type": "function", "function": function} for function in self.functions]
            newer["parallel_tool_calls"] = False  # the reply has room for one call
        if isinstance(self.function_call, dict):
            newer["tool_choice"] = {"type": "function", "function": self.function_call}
        elif self.function_call:
            newer["tool_choice"] = self.function_call
        return self.model_copy(update=newer)

    def name_of(self, field: str) -> str:
        """What the client called a field of `to_chat`."""
        if field == "tool_choice" and self.function_call is not None:
            return "function_call"
        return field

    def choices(self) -> list["Chat"]:
        """A request for each of the `n` choices. With one seed for all, they would be the same."""
        count = self.n or 1
        if self.seed is None:
            return [self] * count
        return [self.model_copy(update={"seed": self.seed + index}) for index in range(count)]
