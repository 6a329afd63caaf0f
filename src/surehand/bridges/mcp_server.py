"""Offer tools to MCP clients. The transport, and who may call what, are the caller's."""

import base64
import binascii
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from .. import __version__
from ..core.media import File
from ..core.messages import Call
from ..core.openai import new_call_id
from ..core.tools import Tool
from ..core.values import as_text, clean, files_in, shown
from ..support.errors import SurehandError, ToolError, suggest
from ..support.extras import require
from ..support.schema import Schema, map_children
from .content import as_file

MAX_INLINE = 20_000_000  # bytes; a larger file in a result is only named


def build_server(
    list_tools: Callable[[Any], Iterable[Tool]],
    call_tool: Callable[[Any, Call, tuple[File, ...]], Awaitable[Call]],
) -> Any:
    """The SDK's low-level `Server`. Both callbacks first get its request context, whose `request` is the HTTP one.

    `call_tool` gets a mended call to a listed tool, and the files that came as `data:` URLs, whose handles stand in
    the arguments. It validates and runs the call, and returns it finished or raises a `SurehandError`. Approval is
    its business too: nothing here looks at `Tool.approval`.
    """
    sdk, types = require("mcp.server", "mcp"), require("mcp.types", "mcp")

    async def on_list(context: Any, _: Any) -> Any:
        return types.ListToolsResult(tools=[_describe(tool) for tool in list_tools(context)])

    async def on_call(context: Any, params: Any) -> Any:
        tools = {tool.name: tool for tool in list_tools(context)}
        try:
            if (tool := tools.get(params.name)) is None:
                raise ToolError(f"There is no tool named {params.name!r}. {suggest(params.name, tools)}")
            arguments, files = _uploads(tool, tool.mend(params.arguments or {}))
            done = await call_tool(context, Call(tool.name, arguments, new_call_id()), files)
        except SurehandError as error:
            done = Call(params.name, error=str(error))
        return types.CallToolResult.model_validate(_result(done))

    return sdk.Server("surehand", version=__version__, on_list_tools=on_list, on_call_tool=on_call)


def _describe(tool: Tool) -> dict[str, Any]:
    def explain(node: Schema) -> Schema:
        if not str(node.get("format")).endswith("-handle"):
            return map_children(node, explain)
        note = "A data: URL in base64, or the handle of a file in an earlier result."
        return {"type": "string", "description": f"{node.get('description', '')} {note}".strip()}

    hints = {"readOnlyHint": tool.effects == "read", "idempotentHint": tool.effects in ("read", "idempotent")}
    return {
        "name": tool.name,
        "description": tool.description,
        "inputSchema": explain(tool.parameters),
        "annotations": hints,
    }


def _uploads(tool: Tool, arguments: dict[str, Any]) -> tuple[dict[str, Any], tuple[File, ...]]:
    files: list[File] = []

    def take(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [take(name, item) for item in value]
        if not (isinstance(value, str) and value.startswith("data:")):
            return value
        kind, marked, encoded = value.removeprefix("data:").partition(";base64,")
        try:
            data = base64.b64decode(encoded, validate=True)
        except (binascii.Error, ValueError):
            marked = ""
        if not marked:
            raise ToolError(f"{name}: write the file as data:MEDIA-TYPE;base64,CONTENT.")
        files.append(tool.media[name](as_file(data, kind, name)))
        return files[-1].handle

    return {name: take(name, value) if name in tool.media else value for name, value in arguments.items()}, tuple(files)


def _result(call: Call) -> dict[str, Any]:
    if call.error is not None:
        return {"content": [{"type": "text", "text": clean(call.error)}], "isError": True}
    data = shown(call.result)
    content = [{"type": "text", "text": as_text(data)}, *map(_block, dict.fromkeys(files_in(call.result)))]
    return {"content": content} | ({"structuredContent": data} if isinstance(data, dict) else {})


def _block(file: File) -> dict[str, Any]:
    if (size := file.path.stat().st_size) > MAX_INLINE:
        return {"type": "text", "text": f"{file.handle} ({file.name}) has {size:,} bytes, too many to send."}
    data, kind = base64.b64encode(file.path.read_bytes()).decode(), file.mime
    if file.kind in ("image", "audio"):
        return {"type": file.kind, "data": data, "mimeType": kind}
    uri = f"surehand://files/{file.handle}{file.path.suffix}"
    return {"type": "resource", "resource": {"uri": uri, "mimeType": kind, "blob": data}}
