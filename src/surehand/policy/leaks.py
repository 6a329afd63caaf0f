"""An address can carry private data out. One that the user or a search gave holds none that the model put in."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..core.messages import Call, Message
from ..core.tools import Tool
from ..core.values import as_text

_WORD = re.compile(r"[^\s\"<>`\\，。；！？、（）“”]+")
_AROUND = "'([{)]}.,;:!?*"


def _plain(address: str) -> str:
    """The scheme and a closing slash can carry nothing."""
    return re.sub(r"^https?://", "", address.strip(), flags=re.IGNORECASE).removesuffix("/")


def _addresses(text: str) -> Iterator[str]:
    for word in _WORD.findall(text):
        word = word[found.start() :] if (found := re.search("https?://", word)) else word
        for form in (word, word.strip(_AROUND), word.rstrip(".,;:!?"), re.sub(r"[\u3400-\u9fff]+$", "", word)):
            yield _plain(form)


def _found(messages: Sequence[Message], tools: Sequence[Tool], address: str) -> Iterator[str]:
    """Search results, unless they only echo the query."""
    searches = {tool.name for tool in tools if tool.exposure == "search"}
    for message in (message for message in messages if message.role == "tool"):
        [call] = message.calls
        if call.name in searches and call.error is None and address not in as_text(call.arguments):
            yield message.text


def may_leak(call: Call, given: Iterable[str], messages: Sequence[Message], tools: Sequence[Tool]) -> bool:
    """For a request by a built-in tool. `given` is what the user and the instructions have said."""
    address = _plain(str(call.arguments.get("url", "")))
    if any(value for value in call.arguments.values() if isinstance(value, dict | list)):  # parameters, or a body
        return True
    return not any(address in _addresses(text) for text in [*given, *_found(messages, tools, address)])
