"""What an agent file may hold. No message quotes a value, which may be a secret."""

from typing import Any

import pydantic

from ..bridges.secrets import expand
from ..strategies.registry import NAMES
from ..support.errors import UsageError, suggest
from ..support.files import is_url

_PROMPTS = ("instructions", "description", "prompt")
_CHOICES = {"strategy": tuple(NAMES), "memory": ("window", "summary")}
_WANTED = {  # by the type of pydantic's error
    "string_type": "text",
    "int_type": "a whole number",
    "float_type": "a number",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a table",
}
_FOUND = {
    str: "text",
    int: "a whole number",
    float: "a fraction",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


class Table(pydantic.BaseModel):
    """Every key is optional here. Its default belongs to the class or function that takes it."""

    model_config = pydantic.ConfigDict(strict=True, extra="forbid", defer_build=True)


class AgentFile(Table):
    name: str | None = None
    description: str | None = None
    instructions: str | None = None
    prompt: str | dict[str, Any] | None = None
    strategy: str | None = None
    memory: str | None = None
    store: str | None = None
    tracing: bool | None = None
    model: str | dict[str, Any] | None = None
    escalate: str | dict[str, Any] | None = None
    max_steps: int | None = None
    max_seconds: float | None = None
    max_tokens: int | None = None
    max_retries: int | None = None
    max_result_tokens: int | None = None
    max_history_tokens: int | None = None
    tool_timeout: float | None = None
    tools: list[Any] | dict[str, Any] | None = None
    mcp: dict[str, Any] | None = None
    mcp_config: str | None = None
    openapi: dict[str, Any] | None = None


class ModelTable(Table):
    name: str | None = None
    context: int | None = None
    temperature: float | None = None
    top_p: float | None = None
    top_k: int | None = None
    seed: int | None = None


class EmbeddedTable(ModelTable):
    threads: int | None = None
    gpu_layers: int | None = None
    drafts: bool | None = None
    cache_bytes: int | None = None
    thinking: int | None = None
    adapter: str | None = None


class TransformersTable(ModelTable):
    threads: int | None = None
    device: str | None = None
    dtype: str | None = None
    trust_remote_code: bool | None = None


class RemoteTable(ModelTable):
    api_key: str | None = None
    calls: str | None = None
    timeout: float | None = None
    retries: int | None = None
    options: dict[str, Any] | None = None


class Marks(Table):
    approval: bool | None = None
    timeout: float | None = None


class BuiltInToolTable(Marks):
    """The tool itself checks its other options."""

    model_config = pydantic.ConfigDict(extra="ignore")


class BridgeTable(Marks):
    only: list[Any] | None = None
    headers: dict[str, Any] | None = None


class McpTable(BridgeTable):
    command: str | list[Any] | None = None
    args: list[Any] | None = None
    env: dict[str, Any] | None = None
    cwd: str | None = None
    url: str | None = None
    type: str | None = None
    trust: bool | list[Any] | None = None


class OpenApiTable(BridgeTable):
    spec: str | None = None
    base_url: str | None = None
    key: str | None = None
    query: dict[str, Any] | None = None


def validate(document: dict[str, Any]) -> dict[str, Any]:
    """The document with its variables filled in, and with `tools` as pairs of a name and its options."""
    _check(AgentFile, document)
    # A variable may hold a key, so none is filled into what the model reads.
    options = {key: value if key in _PROMPTS else expand(value, repr(key)) for key, value in document.items()}
    for key, known in _CHOICES.items():
        if key in options and options[key] not in known:
            raise UsageError(f"there is no such {key}. {suggest(options[key], known)}")
    for key in ("model", "escalate"):
        if isinstance(options.get(key), dict):
            _check(_model_schema(options[key]), options[key], f"{key}.")
    for name, table in options.get("mcp", {}).items():
        _check_named(McpTable, table, "mcp", name)
        _check_transport(table, name)
    options["tools"] = _tool_entries(options.get("tools", []))
    for name, table in options["tools"]:
        _check_tool(table, name)
    for name, table in options.get("openapi", {}).items():
        _check_named(OpenApiTable, table, "openapi", name)
    return options


def _check(schema: type[Table], table: dict[str, Any], prefix: str = "") -> None:
    try:
        schema.model_validate(table)
    except pydantic.ValidationError as error:
        raise UsageError(_explain(error, schema, table, prefix)) from None  # pydantic's own message quotes the value


def _explain(error: pydantic.ValidationError, schema: type[Table], table: dict[str, Any], prefix: str) -> str:
    """The table's first mistake. A key that takes several types has one error for each."""
    problems: dict[str | int, list[str]] = {}
    for problem in error.errors():
        problems.setdefault(problem["loc"][0], []).append(problem["type"])
    key = next(key for key in table if key in problems)
    if key in schema.model_fields:
        wanted = " or ".join(_WANTED.get(kind, "another value") for kind in problems[key])
        found = _FOUND.get(type(table[key]), "a date")
        return f"{prefix + key!r} must be {wanted}, not {found}."
    if key in AgentFile.model_fields:
        return f"unknown key {prefix + key!r}. Move {key!r} above the first [table]."
    return f"unknown key {prefix + key!r}. {suggest(key, schema.model_fields)}"


def _check_named(schema: type[Table], table: Any, section: str, name: str) -> None:
    where = f"{section}.{name}"
    if not isinstance(table, dict):
        raise UsageError(f"{where!r} must be a table. Start it with a line [{section}.NAME].")
    _check(schema, table, f"{where}.")


def _model_schema(table: dict[str, Any]) -> type[Table]:
    name = str(table.get("name"))
    if is_url(name):
        return RemoteTable
    if name.startswith("transformers:"):
        return TransformersTable
    return EmbeddedTable


def _check_transport(table: dict[str, Any], name: str) -> None:
    if "url" in table:
        if unused := table.keys() & {"command", "args", "env", "cwd"}:
            raise UsageError(f"'mcp.{name}.{min(unused)}' is not used beside 'url'. A key for it goes in 'headers'.")
    elif "headers" in table:
        raise UsageError(f"'mcp.{name}.headers' is used only beside 'url'. A key for a command goes in 'env'.")


def _tool_entries(tools: list[Any] | dict[str, Any]) -> list[tuple[str, Any]]:
    if isinstance(tools, dict):
        return list(tools.items())
    entries: list[tuple[str, Any]] = []
    for item in tools:
        options = dict(item) if isinstance(item, dict) else {"name": item}
        name = options.pop("name", None)
        if not isinstance(name, str):
            raise UsageError(
                "each of 'tools' is a name, a Python file, or a table like { name = \"calculator\", timeout = 5 }."
            )
        entries.append((name, options))
    return entries


def _check_tool(table: Any, name: str) -> None:
    if not isinstance(table, dict):
        is_misplaced = name in AgentFile.model_fields
        advice = "Move it above the first [table]." if is_misplaced else f"Write {name} = {{}} for no options."
        raise UsageError(f"'tools.{name}' must be a table of options. {advice}")
    schema = Marks if name.endswith(".py") else BuiltInToolTable
    _check(schema, table, f"tools.{name}.")
