"""Replies as short, plain text."""

import html
import re
from typing import Any

import httpx

from ...support.errors import ToolError
from ...support.text import NotText, decode

_CHARSET = re.compile(rb"""(?:charset|encoding) ?= ?["']?([\w-]{2,20})""", re.IGNORECASE)


def clip(text: str | None, limit: int = 240) -> str:
    text = " ".join((text or "").split())
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def plain(markup: str | None, limit: int = 240) -> str:
    """Snippets come with highlighting and entities. Other angle brackets are the text's own."""
    return clip(html.unescape(re.sub(r"</?(?:a|b|br|em|i|li|p|span|strong|ul)\b[^<>]*>", "", markup or "")), limit)


def filled(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "")}


def some(found: list[Any], query: str) -> list[Any]:
    if not found:
        raise ToolError(f"Nothing was found for {clip(query, 80)!r}. Try fewer or other words.")
    return found


def reply_text(response: httpx.Response) -> str:
    """A page's own declaration comes before its header's, which is often only the server's default."""
    inside = _CHARSET.search(response.content[:4096])
    try:
        return decode(response.content, inside[1].decode() if inside else None, response.charset_encoding).text
    except NotText:
        return response.content.decode(errors="replace")
