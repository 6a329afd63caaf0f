"""Other frameworks' tools, recognised without importing those frameworks."""

import inspect
import json
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..core.context import Context
from ..core.media import Audio, File, Image, attach
from ..core.openai import new_call_id
from ..core.tools import Tool
from ..support.errors import ToolError, UsageError
from ..support.schema import Schema
from .content import combined
from .schemas import make_tool, object_schema, tidy

_LEGO_MEDIA: dict[str, type[File]] = {"ImageIO": Image, "AudioIO": Audio, "File": File}


def adapter(source: Any) -> Callable[[], list[Tool]] | None:
    """What makes tools of `source`, or `None` if it is none of theirs."""
    for kind in type(source).__mro__:
        match str(kind.__module__).partition(".")[0], kind.__name__:
            case "langchain_core", "BaseTool":
                return lambda: [_langchain(source)]
            case "langchain_core", "BaseToolkit":
                return lambda: [_langchain(tool) for tool in source.get_tools()]
            case "lagent", "BaseAction":
                apis = source.description.get("api_list", [None]) if getattr(source, "enable", True) else []
                return lambda: [_lagent(source, api) for api in apis]
            case "agentlego", "BaseTool":
                return lambda: [_agentlego(source)]
            case "agentlego", "_FuncToolType":  # what `make_tool` returns
                return lambda: [_agentlego(source())]
            case "qwen_agent", "BaseTool":
                return lambda: [_qwen(source)]
    return None


def _then(result: Any, read: Callable[[Any], Any]) -> Any:
    async def later() -> Any:
        return read(await result)

    return later() if inspect.isawaitable(result) else read(result)


def _part(kind: str, content: Any) -> str | File:
    """Lagent and Qwen-Agent give media as a path or a URL."""
    if kind != "text" and isinstance(content, str) and os.path.isfile(path := content.removeprefix("file://")):
        return attach(path)
    return str(content)


def _langchain(source: Any) -> Tool:
    model = source.tool_call_schema
    schema = model if isinstance(model, dict) else getattr(model, "model_json_schema", None) or model.schema
    schema = {k: v for k, v in (schema() if callable(schema) else schema).items() if k != "description"}
    if plain := source.args_schema is None and any(kind.__name__ == "Tool" for kind in type(source).__mro__):
        schema = object_schema({"input": {"type": "string"}}, ["input"])
    # Given a call's id, LangChain tells a handled error from a result, but also turns the result into text.
    injected = getattr(source.args_schema, "model_fields", {}).keys() - schema.get("properties", {}).keys()
    with_id = source.handle_tool_error or source.handle_validation_error or injected

    def read(result: Any) -> Any:
        if type(result).__name__ != "ToolMessage":
            return result
        if result.status == "error":
            raise ToolError(str(result.content))
        return result.content

    def call(**arguments: Any) -> Any:
        given = arguments["input"] if plain else arguments
        options = {"tool_call_id": new_call_id()} if with_id else {}
        if getattr(source, "coroutine", None) and not source.func:
            return _then(source.arun(given, **options), read)
        try:
            return read(source.run(given, **options))
        except NotImplementedError:  # how a subclass says that it has only `_arun`
            return _then(source.arun(given, **options), read)

    return make_tool(source.name, source.description, tidy(schema), call)


def _lagent(action: Any, api: Schema | None) -> Tool:
    """The method is called directly. Lagent's own parsers read text, and drop every character outside GBK."""
    method, about = getattr(action, api["name"] if api else "run"), api or action.description
    hinted: Schema = {}
    with suppress(UsageError):  # Lagent describes a dict or a `list[str]` as a string
        hinted = schema["properties"] if "$defs" not in (schema := Tool.from_function(method).parameters) else {}
    properties = {}
    for parameter in about.get("parameters", ()):
        own, kind = hinted.get(parameter["name"], {}), parameter.get("type", "STRING")
        typed = own if own.keys() & {"type", "anyOf"} else {"type": "integer" if kind == "NUMBER" else kind}
        properties[parameter["name"]] = tidy(typed | {"description": parameter.get("description") or None})

    def read(result: Any) -> Any:
        if any(kind.__name__ == "ActionReturn" for kind in type(result).__mro__):
            if result.state < 0 or result.errmsg:
                raise ToolError(result.errmsg or f"It failed with {getattr(result.state, 'name', result.state)}.")
            items = result.result or []
        else:
            parse = action._parser.parse_outputs  # noqa: SLF001 (Lagent has no public way to an action's parser)
            if parse.__module__.startswith("lagent."):
                return result
            items = parse(result)
        return combined([_part(item["type"], item["content"]) for item in items]) if isinstance(items, list) else items

    name, schema = (
        action.name + (f".{api['name']}" if api else ""),
        object_schema(properties, about.get("required", ())),
    )
    return make_tool(name, about.get("description"), schema, lambda **arguments: _then(method(**arguments), read))


def _set_up_once(source: Any) -> None:
    """AgentLego does this only in `__call__`, which would also run its parsers."""
    if not source._is_setup:  # noqa: SLF001 (AgentLego's own flag)
        source.setup()
        source._is_setup = True  # noqa: SLF001 (so that AgentLego does not load the model again)


def _agentlego(source: Any) -> Tool:
    properties = {}
    for parameter in source.inputs:
        node = tidy({"type": parameter.type.__name__, "description": parameter.description})
        if media := _LEGO_MEDIA.get(parameter.type.__name__):
            node |= {"type": "string", "format": f"{media.kind}-handle"}
        elif parameter.optional and isinstance(parameter.default, str | int | float):
            node["default"] = parameter.default
        properties[parameter.name] = node

    def read(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: read(item) for key, item in value.items()}
        if isinstance(value, tuple | list):
            return [read(item) for item in value]
        media = _LEGO_MEDIA.get(type(value).__name__) if hasattr(value, "to_path") else None
        return media(value.to_path()) if media else value

    def call(**arguments: Any) -> Any:
        _set_up_once(source)
        for name, value in arguments.items():
            if "format" in properties.get(name, ()):
                arguments[name] = source.arguments[name].type(os.fspath(value))
        return read(source.apply(**arguments))

    required = [parameter.name for parameter in source.inputs if not parameter.optional]
    return make_tool(source.name, source.toolmeta.description, object_schema(properties, required), call)


class _ToolWithFiles(Tool):
    def bind(self, arguments: dict[str, Any], context: Context) -> tuple[list[Any], dict[str, Any]]:
        return list(context.files), super().bind(arguments, context)[1]


def _qwen(source: Any) -> Tool:
    if isinstance(schema := source.parameters, list):
        properties = {p["name"]: {key: value for key, value in p.items() if key != "name"} for p in schema}
        schema = object_schema(properties, [p["name"] for p in schema if p.get("required") is True])

    def call(*files: File, **arguments: Any) -> Any:
        extra = {"files": list(map(os.fspath, files))} if source.file_access else {}
        result = source.call(json.dumps(arguments, ensure_ascii=False), **extra)  # many tools take only text
        if isinstance(result, list) and result and all(hasattr(item, "get_type_and_value") for item in result):
            return combined([_part(*item.get_type_and_value()) for item in result])
        return result

    tool = make_tool(source.name, source.description, tidy(schema), call)
    return _ToolWithFiles(tool.name, tool.description, tool.parameters, call) if source.file_access else tool
