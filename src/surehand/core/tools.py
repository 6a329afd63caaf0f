"""A tool is a typed function. Its one schema drives the prompt, the grammar and validation."""

import functools
import inspect
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from types import FrameType
from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from ..support.coerce import coerce
from ..support.errors import ToolError, UsageError
from ..support.schema import MAX_DEPTH, Schema, alternatives, lean, without_remote_references
from .approval import Condition, check_condition, holds
from .context import Context

if TYPE_CHECKING:
    from .media import File
    from .signature import Signature

F = TypeVar("F", bound=Callable[..., Any])
Effects = Literal["read", "idempotent", "write"]
# A tool's results are private data, or addresses that a search found; or it requests the address in its `url`.
Exposure = Literal["private", "search", "request"]
MARK = "__surehand_tool__"
_FORBIDDEN_IN_NAMES = frozenset('<>"\\\n')


@dataclass(frozen=True, eq=False)
class Tool:
    """Build one with `from_function` or `from_schema`. Calling it calls its function."""

    name: str
    description: str
    parameters: Schema
    function: Callable[..., Any] | None = None  # None: the caller supplies the result
    effects: Effects | None = None  # None is handled like "write"
    approval: bool | Condition | None = None  # None: only a doubtful call pauses
    timeout: float | None = None
    exposure: Exposure | None = None
    briefing: Callable[[Context], str] | None = None  # what the model is told after each question
    is_late: bool = False  # it joins in mid-conversation, so it is announced where a result names it
    _signature: "Signature | None" = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not _is_name(self.name):
            raise UsageError(f"{self.name!r} cannot name a tool. Give it one with tool(function, name=...).")
        if self.effects not in (None, "read", "idempotent", "write"):
            raise UsageError(f"Tool {self.name!r}: effects must be 'read', 'idempotent' or 'write'.")
        if callable(self.approval):
            check_condition(self.approval, self.name, self.parameters.get("properties", {}))
        elif not isinstance(self.approval, bool | None):
            raise UsageError(f"Tool {self.name!r}: approval must be True, False, None or a function of its arguments.")

    @classmethod
    def from_function(cls, function: Callable[..., Any], **options: Any) -> "Tool":
        """`options` are those of `@tool`, and override them."""
        from .signature import Signature  # noqa: PLC0415 (loads pydantic)

        options = getattr(function, MARK, {}) | options
        named = function.func if isinstance(function, functools.partial) else function
        name = options.pop("name", None) or getattr(named, "__name__", type(named).__name__)
        signature = Signature(function, name, options.pop("scope", {}))
        description = options.pop("description", None) or signature.description
        return cls(name, description, signature.schema, function, _signature=signature, **options)

    @classmethod
    def from_schema(cls, schema: Schema, function: Callable[..., Any] | None = None, **options: Any) -> "Tool":
        """From the OpenAI format, with or without its `{"type": "function"}` wrapper."""
        jsonschema = _jsonschema()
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
        from .media import KINDS  # noqa: PLC0415 (would slow `import surehand`)

        found = {}
        for name, node in self.parameters.get("properties", {}).items():
            for outer in alternatives(node, self.parameters):
                for option in alternatives(outer.get("items", outer), self.parameters):
                    if option.get("format") in KINDS:
                        found[name] = KINDS[option["format"]]
        return found

    @property
    def pauses_on_doubt(self) -> bool:
        return not isinstance(self.approval, bool)

    def needs_approval(self, arguments: dict[str, Any], files: "tuple[File, ...]" = ()) -> bool:
        """For valid arguments. A function in `approval` gets them as the tool would, with their defaults."""
        if not callable(self.approval):
            return bool(self.approval)
        if self._signature:
            return holds(self.approval, self._signature.validate(arguments, files))
        properties = self.parameters.get("properties", {})
        defaults = {name: node.get("default") for name, node in properties.items() if isinstance(node, dict)}
        return holds(self.approval, defaults | self._with_files(arguments, files))

    def lacks_file(self, files: "Sequence[File]") -> bool:
        """Whether it requires a kind of file that none of these is."""
        required = (kind for name, kind in self.media.items() if name in self.parameters.get("required", ()))
        return not all(any(isinstance(file, kind) for file in files) for kind in required)

    def mend(self, arguments: dict[str, Any]) -> dict[str, Any]:
        if _depth(arguments) > MAX_DEPTH:
            return arguments
        return coerce(arguments, self.parameters, self.parameters)

    def bind(self, arguments: dict[str, Any], context: Context) -> tuple[list[Any], dict[str, Any]]:
        """The function's arguments for a call, or a `ToolError` that tells the model what to change."""
        if _depth(arguments) > MAX_DEPTH:
            raise ToolError(f"they are nested more than {MAX_DEPTH} levels deep")
        if self._signature:
            values = self._signature.validate(arguments, context.files)
            return self._signature.bind(values, context)
        self._check_against_schema(arguments)
        return [], self._with_files(arguments, context.files)

    def _check_against_schema(self, arguments: dict[str, Any]) -> None:
        problems = []
        for error in self._validator.iter_errors(arguments):
            where = ".".join(map(str, error.path)) or "arguments"
            problems.append(f"{where}: {error.message[:200]}")
        if problems:
            raise ToolError("; ".join(problems[:5]))

    def _with_files(self, arguments: dict[str, Any], files: "tuple[File, ...]") -> dict[str, Any]:
        values = json.loads(json.dumps(arguments))  # a copy: the function must not change the log
        for name, kind in self.media.items():
            value = values.get(name)
            if isinstance(value, str):
                values[name] = kind.among(files, value)
            elif isinstance(value, list):
                values[name] = [kind.among(files, handle) for handle in value]
        return values

    @functools.cached_property
    def _validator(self) -> Any:
        jsonschema = _jsonschema()
        schema = without_remote_references(self.parameters)
        return jsonschema.Draft202012Validator(schema, format_checker=jsonschema.FormatChecker())


def _jsonschema() -> Any:
    import jsonschema  # noqa: PLC0415 (slow to import)

    return jsonschema


def _is_name(name: object) -> bool:
    if not isinstance(name, str) or not name:
        return False
    return _FORBIDDEN_IN_NAMES.isdisjoint(name)


def _children(value: Any) -> Iterable[Any]:
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, list):
        return value
    return ()


def _depth(value: Any) -> int:
    """Level by level, since recursion would overflow on the very values that this is to find."""
    depth = 0
    level = list(_children(value))
    while level:
        depth += 1
        level = [child for item in level for child in _children(item)]
    return depth


def _caller_locals(frame: FrameType | None) -> dict[str, Any]:
    """The local names of the function or class that called `frame`. A module has none."""
    caller = frame.f_back if frame else None
    if caller is None or caller.f_locals is caller.f_globals:
        return {}
    return dict(caller.f_locals)


@overload
def tool(function: F, /, **options: Any) -> F: ...
@overload
def tool(
    *,
    name: str | None = None,
    description: str | None = None,
    effects: Effects | None = None,
    approval: bool | Condition | None = None,
    timeout: float | None = None,
) -> Callable[[F], F]: ...
def tool(function: Any = None, /, **options: Any) -> Any:
    """Mark a function or a toolkit's method as a tool. It stays callable as itself."""
    if unknown := options.keys() - {"name", "description", "effects", "approval", "timeout"}:
        raise UsageError(f"@tool has no option {min(unknown)!r}. It has name, description, effects, approval, timeout.")
    # With postponed annotations, a type defined inside a function exists only in that function's frame.
    scope = _caller_locals(inspect.currentframe())

    def mark(target: Any) -> Any:
        if not callable(target):
            raise UsageError(f"@tool takes a function, not {target!r}. To name one, use @tool(name=...).")
        if isinstance(target, Tool):
            marked = replace(target, **options)
            vars(marked)[MARK] = options  # so that a file offers it
            return marked
        if not inspect.isfunction(target) or hasattr(target, MARK):  # never change another tool's marks
            target = functools.update_wrapper(functools.partial(target), target)
        setattr(target, MARK, getattr(target, MARK, {}) | options | {"scope": scope})
        return target

    return mark if function is None else mark(function)
