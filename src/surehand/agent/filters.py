"""The user's `on_question` and `on_answer` functions, applied."""

from collections.abc import Sequence

from ..support.errors import ToolError
from ..support.threads import resolved
from .config import Filter


class Refused(Exception):
    """A filter or a check has refused a text. The message is the reason."""


async def filtered(text: str, filters: Sequence[Filter]) -> str:
    for function in filters:
        try:
            changed = await resolved(function(text))
        except (ValueError, ToolError) as error:
            raise Refused(str(error)) from error
        if isinstance(changed, str):
            text = changed
    return text
