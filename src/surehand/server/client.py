"""The tools of a server, as tools of one's own."""

import os
from dataclasses import replace
from typing import Any
from urllib.parse import quote

import httpx

from ..core.media import KINDS, File
from ..core.tools import Tool
from ..core.values import jsonable, result_text
from ..store.codec import with_files
from ..support.errors import SurehandError, ToolError, UsageError
from ..support.http.client import bearer, streaming_client
from ..support.redaction import fits_header


class _Result(dict[str, Any]):
    """The model sees of it what it would see on the server."""

    text = ""

    def for_model(self) -> str:
        return self.text


def _approval(described: dict[str, Any]) -> bool | None:
    if described["approval"]:
        return True
    return None if described.get("pauses_on_doubt", True) else False


class _Hub:
    def __init__(self, url: str, token: str, timeout: float) -> None:
        if not fits_header(token):
            raise UsageError("The token holds a character that no token has. Copy it again.")
        try:
            base = httpx.URL(url)
        except httpx.InvalidURL:
            base = httpx.URL()
        if base.scheme not in ("http", "https") or not base.host or base.userinfo or base.query:
            raise UsageError("Write the hub's address like http://localhost:9000, and pass the token as token=.")
        self._client = streaming_client(timeout, base_url=base, headers=bearer(token))

    def send(self, method: str, path: str, failure: type[SurehandError] = ToolError, **body: Any) -> httpx.Response:
        try:
            response = self._client.request(method, path, **body)
        except httpx.HTTPError as error:
            raise failure(
                f"Cannot reach the hub at {self._client.base_url} ({error!r}). Check that it runs."
            ) from error
        if not response.is_success:
            try:
                message = response.json()["error"]["message"]
            except (ValueError, KeyError, TypeError):
                message = (
                    f"{self._client.base_url} answered {response.status_code}. Check that it is a Surehand server."
                )
            raise failure(message)
        return response

    def _upload(self, value: Any, sent: list[str]) -> Any:
        if value is None or isinstance(value, list):
            return value and [self._upload(item, sent) for item in value]
        with (file := File(value)).path.open("rb") as content:
            sent.append(self.send("POST", "/api/files", files={"file": (file.name, content)}).json()["id"])
        return sent[-1]

    def call(self, tool: Tool, arguments: dict[str, Any]) -> Any:
        held: list[str] = []
        try:
            values = {name: self._upload(v, held) if name in tool.media else v for name, v in arguments.items()}
            # The tool keeps its `approval`, so an agent here has asked its own user by now.
            body = {"arguments": jsonable(values), "approve": True}
            answer = self.send("POST", f"/api/tools/{quote(tool.name, safe='')}", json=body).json()
            if answer["error"] is not None:
                raise ToolError(answer["error"])
            held += [item["id"] for item in answer["files"]]
            contents = [
                self.send("GET", f"/api/files/{quote(item['id'], safe='')}").content for item in answer["files"]
            ]
        finally:
            for id in held:
                try:
                    self.send("DELETE", f"/api/files/{quote(id, safe='')}")
                except ToolError:
                    break
        # Saved only now: a hub on this machine keeps the same content at the same path, and has just erased it.
        files = {
            item["handle"]: KINDS[f"{item['kind']}-handle"](content, name=item["name"])
            for item, content in zip(answer["files"], contents, strict=True)
        }
        result = with_files(answer["result"], files)
        if isinstance(result, dict) and result_text(result) != answer["text"]:
            result = _Result(result)
            result.text = answer["text"]
        return result

    def tool(self, described: dict[str, Any]) -> Tool:
        def function(*args: Any, **arguments: Any) -> Any:
            if len(args) > len(names := made.parameters["properties"]):
                raise UsageError(f"{made.name} takes only these arguments: {', '.join(names) or 'none'}.")
            return self.call(made, dict(zip(names, args, strict=False)) | arguments)

        made = Tool.from_schema(described, function, effects=described["effects"], approval=_approval(described))
        made = replace(made, exposure=described.get("exposure"))
        return made


def hub_tools(url: str, token: str | None = None, *, timeout: float = 300) -> list[Tool]:
    """The tools that a server lets this token use, for `tools=[...]`. The token defaults to $SUREHAND_TOKEN."""
    hub = _Hub(url, (token or os.environ.get("SUREHAND_TOKEN") or "").strip(), timeout)
    response = hub.send("GET", "/api/tools", UsageError)
    try:
        return [hub.tool(described) for described in response.json()]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UsageError(f"{url} gave no list of tools. Check that it is a Surehand server.") from error
