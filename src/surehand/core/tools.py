"""A tool is a typed function. Its one schema drives the prompt, the grammar and validation."""

import functools
import inspect
import json
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from ..support.coerce import coerce
from ..support.errors import ToolError, UsageError
from ..support.schema import Schema, alternatives, lean, map_children
from .values import MAX_DEPTH

if TYPE_CHECKING:
    from .media import File
    from .messages import Message
    from .model import Model
    from .signature import Signature

F = TypeVar("F", bound=Callable[..., Any])
Effects = Literal["read", "idempotent", "write"]
# A tool's results are private data, or addresses that a search found; or it requests the address in its `url`.
Exposure = Literal["private", "search", "request"]
MARK = "__surehand_tool__"


@dataclass(frozen=True)
class Context:
    """What a tool may know about its run. The model never sees a parameter of this type."""

    run_id: str = ""
    call_id: str = ""
    user: Any = None
    deps: Any = None
    cancelled: threading.Event = field(default_factory=threading.Event)
    files: "tuple[File, ...]" = ()  # attached to the conversation, or returned by its calls
    state: dict[Any, Any] = field(default_factory=dict)  # lasts for the conversation, in this process
    model: "Model | None" = None  # the agent's own
    messages: "tuple[Message, ...]" = ()


@dataclass(frozen=True, eq=False)
class Tool:
    """Build one with `from_function` or `from_schema`. Calling it calls its function."""

    name: str
    description: str
    parameters: Schema
    function: Callable[..., Any] | None = None  # None: the caller supplies the result
    effects: Effects | None = None  # None is handled like "write"
    approval: bool | None = None  # None: only a doubtful call pauses
    timeout: float | None = None
    exposure: Exposure | None = None
    _signature: "Signature | None" = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name or set(self.name) & set('<>"\\\n'):
            raise UsageError(f"{self.name!r} cannot name a tool. Give it one with tool(function, name=...).")
        if self.effects not in (None, "read", "idempotent", "write"):
            raise UsageError(f"Tool {self.name!r}: effects must be 'read', 'idempotent' or 'write'.")

    @classmethod
    def from_function(cls, function: Callable[..., Any], **options: Any) -> "Tool":
        """`options` are those of `@tool`, and override them."""
        from .signature import Signature

        options = getattr(function, MARK, {}) | options
        named = function.func if isinstance(function, functools.partial) else function
        name = options.pop("name", None) or getattr(named, "__name__", type(named).__name__)
        signature = Signature(function, name, options.pop("scope", {}))
        description = options.pop("description", None) or signature.description
        return cls(name, description, signature.schema, function, _signature=signature, **options)

    @classmethod
    def from_schema(cls, schema: Schema, function: Callable[..., Any] | None = None, **options: Any) -> "Tool":
        """From the OpenAI format, with or without its `{"type": "function"}` wrapper."""
        import jsonschema

        body = schema.get("function", schema)
        if not isinstance(body, dict) or "name" not in body:
            raise UsageError('A tool schema needs a name: {"type": "function", "function": {"name": ...}}.')
        parameters = {"type": "object", "properties": {}} | (body.get("parameters") or {})
        try:
            jsonschema.Draft202012Validator.check_schema(parameters)
        except jsonschema.SchemaError as error:
            raise UsageError(f"Tool {body['name']!r}: bad schema at {error.json_path}: {error.message}.") from error
        return cls(body["name"], body.get("description") or "", parameters, function, **options)

    @functools.cached_property
    def spec(self) -> Schema:
        """The tool in the OpenAI format, as a model reads it."""
        body = {"name": self.name, "description": self.description, "parameters": lean(self.parameters)}
        return {"type": "function", "function": body}

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.function is None:
            raise UsageError(f"Tool {self.name!r} has no function. Pass one to Tool.from_schema.")
        if self._signature:
            args, kwargs = self._signature.direct(args, kwargs, Context(state=self._state))
        return self.function(*args, **kwargs)

    @functools.cached_property
    def _state(self) -> dict[Any, Any]:
        """Direct calls count as one conversation."""
        return {}

    @functools.cached_property
    def media(self) -> "dict[str, type[File]]":
        """The parameters that take a file, or a list of files."""
        from .media import KINDS

        return {
            name: KINDS[option["format"]]
            for name, node in self.parameters.get("properties", {}).items()
            for outer in alternatives(node, self.parameters)
            for option in alternatives(outer.get("items", outer), self.parameters)
            if option.get("format") in KINDS
        }

    def mend(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return coerce(arguments, self.parameters, self.parameters) if _depth(arguments) <= MAX_DEPTH else arguments

    def bind(self, arguments: dict[str, Any], context: Context) -> tuple[list[Any], dict[str, Any]]:
        """The function's arguments for a call, or a `ToolError` that tells the model what to change."""
        if _depth(arguments) > MAX_DEPTH:
            raise ToolError(f"they are nested more than {MAX_DEPTH} levels deep")
        if self._signature:
            return self._signature.bind(self._signature.validate(arguments, context.files), context)
        if errors := list(self._validator.iter_errors(arguments))[:5]:
            raise ToolError(
                "; ".join(f"{'.'.join(map(str, e.path)) or 'arguments'}: {e.message[:200]}" for e in errors)
            )
        values = json.loads(json.dumps(arguments))  # a copy: the function must not change the log
        for name, kind in self.media.items():
            if isinstance(values.get(name), str):
                values[name] = kind.among(context.files, values[name])
            elif isinstance(values.get(name), list):
                values[name] = [kind.among(context.files, handle) for handle in values[name]]
        return [], values

    @functools.cached_property
    def _validator(self) -> Any:
        import jsonschema

        def local(node: Schema) -> Schema:  # jsonschema would fetch any other reference
            return map_children({k: v for k, v in node.items() if k != "$ref" or v.startswith("#")}, local)

        return jsonschema.Draft202012Validator(local(self.parameters), format_checker=jsonschema.FormatChecker())


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [c for v in level if isinstance(v, dict | list) for c in (v.values() if isinstance(v, dict) else v)]:
        depth += 1
    return depth


@overload
def tool(function: F, /, **options: Any) -> F: ...
@overload
def tool(
    *,
    name: str | None = None,
    description: str | None = None,
    effects: Effects | None = None,
    approval: bool | None = None,
    timeout: float | None = None,
) -> Callable[[F], F]: ...
def tool(function: Any = None, /, **options: Any) -> Any:
    """Mark a function or a toolkit's method as a tool. It stays callable as itself."""
    if unknown := options.keys() - {"name", "description", "effects", "approval", "timeout"}:
        raise UsageError(f"@tool has no option {min(unknown)!r}. It has name, description, effects, approval, timeout.")
    # With postponed annotations, a type defined inside a function exists only in that function's frame.
    frame = sys._getframe(1)
    scope = {} if frame.f_locals is frame.f_globals else dict(frame.f_locals)

    def mark(target: Any) -> Any:
        if not callable(target):
            raise UsageError(f"@tool takes a function, not {target!r}. To name one, use @tool(name=...).")
        if not inspect.isfunction(target) or hasattr(target, MARK):  # never change another tool's marks
            target = functools.update_wrapper(functools.partial(target), target)
        setattr(target, MARK, getattr(target, MARK, {}) | options | {"scope": scope})
        return target

    return mark if function is None else mark(function)
