"""Derive a tool's description, schema and validator from its function."""

import functools
import inspect
import json
import sys
import typing
from collections.abc import Callable
from types import SimpleNamespace
from typing import Annotated, Any

import docstring_parser
import pydantic

from ..support.errors import ToolError, UsageError
from ..support.schema import Schema
from .context import Context
from .media import File


def explain(error: pydantic.ValidationError) -> str:
    problems = []
    for problem in error.errors()[:5]:
        where = ".".join(map(str, problem["loc"])) or "value"
        problems.append(f"{where}: {problem['msg'].removeprefix('Value error, ')}")
    return "; ".join(problems)


def _one_line(*texts: str | None) -> str:
    return " ".join(word for text in texts if text for word in text.split())


def _inner(function: Callable[..., Any]) -> Any:
    """The object that carries the docstring and the globals."""
    while isinstance(function, functools.partial):
        function = function.func
    function = inspect.unwrap(function)
    if inspect.isroutine(function) or inspect.isclass(function):
        return function
    return type(function).__call__


def _is_context(hint: Any) -> bool:
    return Context in (hint, typing.get_origin(hint))


def _media_in(hint: Any) -> list[type[File]]:
    if inspect.isclass(hint) and issubclass(hint, File):
        return [hint]
    return [kind for inner in typing.get_args(hint) for kind in _media_in(inner)]


class Signature:
    def __init__(self, function: Callable[..., Any], name: str, scope: dict[str, Any]) -> None:
        self.name = name
        inner = _inner(function)
        self._globals = getattr(inner, "__globals__", None) or vars(sys.modules[inner.__module__])
        self._scope = {key: value for key, value in scope.items() if key not in self._globals}
        doc = docstring_parser.parse(inspect.getdoc(inner) or "")
        self.description = _one_line(doc.short_description, doc.long_description)
        self._notes = {note.arg_name: _one_line(note.description) for note in doc.params if note.description}
        self.context: str | None = None  # the parameter that takes the Context
        self._media: dict[str, type[File]] = {}
        self._parameters = list(inspect.signature(function).parameters.values())
        fields = self._read_parameters()
        try:
            self._model, self.schema = self._build(fields)
        except Exception:
            self._blame_parameter(fields)
            raise

    def _read_parameters(self) -> dict[str, Any]:
        """Pydantic's fields, with neutral names and the real one as an alias, so that none collides with its own."""
        fields = {}
        for i, parameter in enumerate(self._parameters):
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                continue
            hint = self._hint(parameter)
            if any(map(_is_context, (hint, *typing.get_args(hint)))):
                self.context = parameter.name
                continue
            fields[f"p{i}"] = self._field(parameter, hint)
            if kinds := _media_in(hint):
                self._media[parameter.name] = kinds[0]
        return fields

    def _parameter_of(self, field_name: str) -> inspect.Parameter:
        return self._parameters[int(field_name.removeprefix("p"))]

    def _blame_parameter(self, fields: dict[str, Any]) -> None:
        """Raise for the first parameter that fails by itself."""
        for key, field in fields.items():
            try:
                self._build({key: field})
            except Exception as error:
                raise self._refuse(self._parameter_of(key), error) from error

    def _refuse(self, parameter: inspect.Parameter, error: Exception) -> UsageError:
        return UsageError(
            f"Tool {self.name!r}, parameter {parameter.name!r}: cannot use the type {parameter.annotation!r} "
            f"({str(error).splitlines()[0][:100]}). Use a type that JSON can hold, imported at run time."
        )

    def _hint(self, parameter: inspect.Parameter) -> Any:
        if parameter.annotation is parameter.empty:
            kind = type(parameter.default)
            return kind if kind in (str, int, float, bool) else Any
        holder = SimpleNamespace(__annotations__={"hint": parameter.annotation})
        try:
            return typing.get_type_hints(holder, self._globals, self._scope, include_extras=True)["hint"]
        except Exception as error:
            raise self._refuse(parameter, error) from error

    def _field(self, parameter: inspect.Parameter, hint: Any) -> tuple[Any, Any]:
        extras = getattr(hint, "__metadata__", ())
        note = next((extra for extra in extras if isinstance(extra, str)), self._notes.get(parameter.name))
        is_described = any(getattr(extra, "description", None) for extra in extras)
        options: dict[str, Any] = {"alias": parameter.name}
        if note and not is_described:
            options["description"] = note
        default = ... if parameter.default is parameter.empty else parameter.default
        return Annotated[hint, pydantic.Field(**options)], default

    def _build(self, fields: dict[str, Any]) -> tuple[type[pydantic.BaseModel], Schema]:
        takes_any = any(p.kind is p.VAR_KEYWORD for p in self._parameters)
        config = pydantic.ConfigDict(extra="allow" if takes_any else "forbid", regex_engine="python-re")
        model = pydantic.create_model("Arguments", __config__=config, **fields)
        return model, model.model_json_schema()

    def validate(self, arguments: dict[str, Any], files: tuple[File, ...]) -> dict[str, Any]:
        """JSON arguments in, the function's own values out."""
        try:
            values = self._model.model_validate_json(json.dumps(arguments), context=files)
        except pydantic.ValidationError as error:
            raise ToolError(explain(error)) from error
        named = {self._parameter_of(key).name: getattr(values, key) for key in self._model.model_fields}
        return (values.model_extra or {}) | named

    def bind(self, values: dict[str, Any], context: Context) -> tuple[list[Any], dict[str, Any]]:
        named = dict(values)
        if self.context:
            named[self.context] = context
        positional = [named.pop(p.name) for p in self._parameters if p.kind is p.POSITIONAL_ONLY]
        return positional, named

    def direct(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], context: Context
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """A program's own arguments, with paths and the like made into media, and a context if it gave none."""
        if not self._media and not self._lacks_context(args, kwargs):
            return args, kwargs
        if self.context:
            context = kwargs.pop(self.context, context)
        visible = [p for p in self._parameters if p.name != self.context]
        values = dict(inspect.Signature(visible).bind(*args, **kwargs).arguments)
        for name, kind in self._media.items():
            value = values.get(name)
            if isinstance(value, list):
                values[name] = [kind(item) for item in value]
            elif value is not None:
                values[name] = kind(value)
        for parameter in visible:
            if parameter.kind is parameter.VAR_KEYWORD:
                values |= values.pop(parameter.name, {})
        positional, named = self.bind(values, context)
        return tuple(positional), named

    def _lacks_context(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
        if not self.context:
            return False
        names = [parameter.name for parameter in self._parameters]
        given = dict(zip(names, args, strict=False)) | kwargs
        return not isinstance(given.get(self.context), Context)
