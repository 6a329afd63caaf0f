"""What a server's error really means. Its status says little: a model's bad call comes as a 500, as a crash does."""

import re
from dataclasses import dataclass
from typing import Any

import httpx

from ...support.errors import ContextOverflow, ModelError
from ...support.http.retries import TRANSIENT_STATUSES

IN_STREAM = 200  # the status of an error that comes inside a reply, and names none of its own
_TRANSIENT = TRANSIENT_STATUSES | {409, 529}  # model servers also say with these that they are busy


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_BAD_CALL = _any_of(
    r"error parsing tool call|tool call parsing failed|XML syntax error|expected element type",  # Ollama
    r"failed to parse (input at pos|tool call)|does not match the expected \S+ format|invalid diff",  # llama.cpp
    r"unexpected tokens remaining in message header|while expecting start token",  # vLLM
    r"tool_use_failed|failed to call a function|tool call validation failed",  # Groq
)
# Ollama also passes on its decoders' bare errors. With a 400 they would be about our request.
_DECODER = _any_of(r"^failed to parse (JSON|XML)", r"^invalid character", r"^unexpected end of JSON input", r"^EOF$")
_REJECTED_TEXT = re.compile(r"Failed to parse input at pos \d+: (.*)", re.DOTALL)
_OVERFLOW = _any_of(
    r"context[ _](size|length|window)|maximum model length",
    r"(prompt|input|conversation|messages?) (is |was |are )?too long",
    r"exceeds? .*(context|session_len|maximum number of tokens|model token limit)",
)
_NO_TOOLS = _any_of(
    r"not support tool|tools? .*(unsupported|not supported)|(unsupported|unknown|unrecognized).*tools",
    r"--jinja|tool.call.parser|no endpoints found that support tool use",
)
_PASSING = _any_of(
    r"overloaded|busy|loading model|rate.limit|unavailable|try again|please retry",
    r"unexpectedly stopped|unexpected EOF|connection (reset|refused)",
)
_TEMPLATE = _any_of(r"jinja exception|roles must alternate|^template:")
_NO_MEMORY = _any_of(r"out of memory|requires more system memory|failed to allocate")
_NO_CREDIT = _any_of(r"insufficient[ _](quota|balance|credits)")
_FIXES = (
    (_NO_MEMORY, "choose a smaller model or context"),
    (_NO_CREDIT, "check your balance with the provider"),
    (_TEMPLATE, "check the model's chat template, or set calls='prompted'"),
    (_any_of(r"'tools'.*too long|too many (tools|functions)"), "give the agent fewer tools"),
    (_any_of(r"content[ _](filter|management)"), "the provider's content filter refuses this conversation"),
    (_any_of(r"api.key"), "pass a valid key as api_key= or SUREHAND_API_KEY"),
    (_any_of(r"loading model"), "wait until it has loaded"),
)


class Transient(ModelError):
    """A failure that may pass. `response` may say how long to wait."""

    def __init__(self, text: str, response: httpx.Response | None = None) -> None:
        super().__init__(text)
        self.response = response


class BadCall(ModelError):
    """The server's parser has rejected what the model wrote. `written` is that text, where the server quotes it."""

    def __init__(self, cause: str, written: str = "") -> None:
        super().__init__(f"The server could not parse the reply ({cause}). Write it again, with any tool call whole.")
        self.written = written


class ServerError(ModelError):
    """The same request would fail again."""

    def __init__(self, text: str, status: int, message: str) -> None:
        super().__init__(text)
        self.status = status
        self.message = message

    @property
    def refuses_tools(self) -> bool:
        blames_effort = "reasoning_effort" in self.message
        return bool(_NO_TOOLS.search(self.message)) and not blames_effort


@dataclass(frozen=True)
class Complaint:
    """An error in the server's own words."""

    status: int
    message: str

    @property
    def summary(self) -> str:
        return " ".join(self.message.split())[:400].rstrip(".")


def complaint_in(data: Any, status: int) -> Complaint | None:
    """The error in any of the shapes that servers give one."""
    if isinstance(data, list) and data:  # Gemini
        data = data[0]
    if not isinstance(data, dict):
        return None
    error = data.get("error") or data.get("detail")
    if not error and data.get("object") == "error":
        error = data
    if not error:
        return None
    if not isinstance(error, dict):
        return Complaint(status, str(error))

    message = str(error.get("message") or error)
    metadata = error.get("metadata")
    if isinstance(metadata, dict) and metadata.get("raw"):  # OpenRouter wraps the provider's own error
        message = f"{message}: {metadata['raw']}"
    code = error.get("code") or error.get("type")
    if isinstance(code, int) and status == IN_STREAM:
        status = code
    if code in ("insufficient_quota", "tool_use_failed", "content_filter"):
        message = f"{code}: {message}"
    if code == "server_error" and status == IN_STREAM:
        status = 500
    return Complaint(status, message)


def diagnose(url: str, complaint: Complaint, response: httpx.Response | None = None) -> ModelError:
    """A bad call is looked for first, because its error quotes the model, which may have written anything."""
    if bad_call := _bad_call(complaint):
        return bad_call
    status = complaint.status
    message = complaint.summary
    if status != 429 and _OVERFLOW.search(message) and not _NO_MEMORY.search(message):
        return ContextOverflow(f"The prompt exceeds the context of {url} ({message}): shorten it or raise the context.")
    cause = message if status == IN_STREAM else f"HTTP {status}: {message}"
    text = f"{url} reported an error ({cause}): {_fix(complaint)}."
    if _may_pass(complaint):
        return Transient(text, response)
    return ServerError(text, status, message)


def _bad_call(complaint: Complaint) -> BadCall | None:
    found = _BAD_CALL.search(complaint.summary)
    if not found and complaint.status in (IN_STREAM, 500):
        found = _DECODER.search(complaint.summary)
    if not found:
        return None
    rejected = _REJECTED_TEXT.match(complaint.message)
    return BadCall(found[0], rejected[1] if rejected else "")


def _may_pass(complaint: Complaint) -> bool:
    if any(lasting.search(complaint.summary) for lasting in (_NO_TOOLS, _TEMPLATE, _NO_MEMORY, _NO_CREDIT)):
        return False
    if complaint.status == IN_STREAM:
        return bool(_PASSING.search(complaint.summary))
    return complaint.status in _TRANSIENT


def _fix(complaint: Complaint) -> str:
    for pattern, fix in _FIXES:
        if pattern.search(complaint.summary):
            return fix
    if complaint.status == 429:
        return "wait, or check your quota"
    return "check the model's options and the server's log"
