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
from .media import File
from .tools import Context


def explain(error: pydantic.ValidationError) -> str:
    return "; ".join(
        f"{'.'.join(map(str, e['loc'])) or 'value'}: {e['msg'].removeprefix('Value error, ')}"
        for e in error.errors()[:5]
    )


def _inner(function: Callable[..., Any]) -> Any:
    """The object that carries the docstring and the globals."""
    while isinstance(function, functools.partial):
        function = function.func
    function = inspect.unwrap(function)
    return function if inspect.isroutine(function) or inspect.isclass(function) else type(function).__call__


def _media_in(hint: Any) -> list[type[File]]:
    if inspect.isclass(hint) and issubclass(hint, File):
        return [hint]
    return [kind for inner in typing.get_args(hint) for kind in _media_in(inner)]


class Signature:
    def __init__(self, function: Callable[..., Any], name: str, scope: dict[str, Any]) -> None:
        self.name, inner = name, _inner(function)
        self._globals = getattr(inner, "__globals__", None) or vars(sys.modules[inner.__module__])
        self._scope = {key: value for key, value in scope.items() if key not in self._globals}
        doc = docstring_parser.parse(inspect.getdoc(inner) or "")
        self.description = " ".join(f"{doc.short_description or ''} {doc.long_description or ''}".split())
        self._notes = {p.arg_name: " ".join(p.description.split()) for p in doc.params if p.description}
        self.context: str | None = None  # the parameter that takes the Context
        self._media: dict[str, type[File]] = {}
        self._parameters = list(inspect.signature(function).parameters.values())

        # Fields get neutral names and the real one as an alias, so that none collides with pydantic's.
        fields: dict[str, Any] = {}
        for i, parameter in enumerate(self._parameters):
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                hint = self._hint(parameter)
                if hint is Context or Context in typing.get_args(hint):
                    self.context = parameter.name
                else:
                    fields[f"p{i}"] = self._field(parameter, hint)
                    if kinds := _media_in(hint):
                        self._media[parameter.name] = kinds[0]
        try:
            self._model, self.schema = self._build(fields)
        except Exception:
            for key, field in fields.items():  # find the parameter to blame
                try:
                    self._build({key: field})
                except Exception as error:
                    raise self._refuse(self._parameters[int(key[1:])], error) from error
            raise

    def _refuse(self, parameter: inspect.Parameter, error: Exception) -> UsageError:
        return UsageError(
            f"Tool {self.name!r}, parameter {parameter.name!r}: cannot use the type {parameter.annotation!r} "
            f"({str(error).splitlines()[0][:100]}). Use a type that JSON can hold, imported at run time."
        )

    def _hint(self, parameter: inspect.Parameter) -> Any:
        if parameter.annotation is parameter.empty:
            return type(parameter.default) if type(parameter.default) in (str, int, float, bool) else Any
        holder = SimpleNamespace(__annotations__={"hint": parameter.annotation})
        try:
            return typing.get_type_hints(holder, self._globals, self._scope, include_extras=True)["hint"]
        except Exception as error:
            raise self._refuse(parameter, error) from error

    def _field(self, parameter: inspect.Parameter, hint: Any) -> tuple[Any, Any]:
        extras = getattr(hint, "__metadata__", ())
        note = next((extra for extra in extras if isinstance(extra, str)), self._notes.get(parameter.name))
        described = any(getattr(extra, "description", None) for extra in extras)
        own = pydantic.Field(alias=parameter.name, **({"description": note} if note and not described else {}))  # type: ignore[call-overload]
        return Annotated[hint, own], ... if parameter.default is parameter.empty else parameter.default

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
        named = {self._parameters[int(key[1:])].name: getattr(values, key) for key in self._model.model_fields}
        return (values.model_extra or {}) | named

    def bind(self, values: dict[str, Any], context: Context) -> tuple[list[Any], dict[str, Any]]:
        values = values | ({self.context: context} if self.context else {})
        return [values.pop(p.name) for p in self._parameters if p.kind is p.POSITIONAL_ONLY], values

    def direct(
        self, args: tuple[Any, ...], kwargs: dict[str, Any], context: Context
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """A program's own arguments, with paths and the like made into media, and a context if it gave none."""
        given = dict(zip((p.name for p in self._parameters), args, strict=False)) | kwargs
        if not self._media and (not self.context or isinstance(given.get(self.context), Context)):
            return args, kwargs
        visible = [p for p in self._parameters if p.name != self.context]
        own = kwargs.pop(self.context, context) if self.context else context
        values = dict(inspect.Signature(visible).bind(*args, **kwargs).arguments)
        for name, kind in self._media.items():
            if (value := values.get(name)) is not None:
                values[name] = list(map(kind, value)) if isinstance(value, list) else kind(value)
        for parameter in visible:
            if parameter.kind is parameter.VAR_KEYWORD:
                values |= values.pop(parameter.name, {})
        positional, named = self.bind(values, own)
        return tuple(positional), named
