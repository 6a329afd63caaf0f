"""A GraphQL endpoint as a tool. It only reads, unless mutations are switched on."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ...core.tools import tool
from ...support.errors import ToolError
from ...support.redaction import redact
from .options import Text, also
from .pages import secrets_in
from .service import Service, message_in
from .text import clip

GRAPHQL = Service("The GraphQL server", "", url_variables="GRAPHQL_ENDPOINT")
# Strings and comments are tokens so that the brackets in them do not count. An unclosed string runs to the end.
_TOKEN = re.compile(r'"""(?:\\"""|(?!""").)*+(?:""")?|"(?:\\.|[^"\\])*+"?|#[^\r\n]*|[$@]?\w+|[{}()]', re.DOTALL)


def _only_reads(document: str) -> bool:
    depth = 0
    for token in _TOKEN.findall(document):
        if depth <= 0 and token in ("mutation", "subscription"):
            return False
        depth += (token in ("{", "(")) - (token in ("}", ")"))
    return True


@also(graphql_endpoint="base_url", custom_headers="headers")
def make_graphql(
    base_url: str | None = None,
    headers: Mapping[str, str] | None = None,
    mutations: bool = False,
    timeout: float | None = None,
) -> Callable[..., Any]:
    secrets = secrets_in(headers or {})

    @tool(effects="write" if mutations else "read", approval=mutations or None, timeout=timeout)
    def graphql(query: Text) -> Any:
        """Run a GraphQL query."""
        reads = _only_reads(query)
        if not reads and not mutations:
            raise ToolError("Only queries may run. Tell the user, who can allow changes with mutations=True.")
        with GRAPHQL.session(base_url, timeout, write=not reads) as api:
            api.secrets += secrets
            reply = api.json(api.send(api.request("POST", "", json={"query": query}, headers=headers)))
            if not reply.get("errors"):
                return reply["data"]
            problem = clip(redact(message_in(reply), secrets), 300)
            if any((reply.get("data") or {}).values()):
                return {"data": reply["data"], "error": problem}
            step = "Correct it, or tell the user." if reads or "data" not in reply else api.next_step
            raise ToolError(f"The query failed ({problem}). {step}")

    return graphql
