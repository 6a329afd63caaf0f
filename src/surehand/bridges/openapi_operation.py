"""One operation: its parameters as a flat schema, and a call's arguments as a request."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from ..core.media import File
from ..support.errors import ToolError, UsageError
from ..support.schema import Schema
from .openapi_spec import Spec
from .schemas import object_schema

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_OWN_HEADERS = ("accept", "authorization", "content-length", "content-type", "cookie", "host")
_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|", "ssv": " ", "pipes": "|", "tsv": "\t"}
_NOT_SCHEMA = ("name", "in", "required", "collectionFormat", "allowEmptyValue", "style", "explode")


@dataclass(frozen=True)
class _Slot:
    place: str  # path, query, header, cookie, field (of the body) or body (all of it)
    name: str
    style: str = ""
    explode: bool = True


class Operation:
    def __init__(self, spec: Spec, path: str, item: Schema, operation: Schema, fixed: Collection[str]) -> None:
        """`fixed` are the headers, cookies and query parameters, in lower case, that are not the model's to give."""
        self._spec, self._path, self._content, self._needs_body = spec, path, "", False
        self._slots: dict[str, _Slot] = {}
        self._properties: dict[str, Schema] = {}
        self._required: list[str] = []
        listed = map(spec.follow, [*(item.get("parameters") or ()), *(operation.get("parameters") or ())])
        parameters = {("path", name): {"schema": {"type": "string"}} for name in re.findall(r"\{([^{}]+)\}", path)}
        parameters |= {(parameter["in"], parameter["name"]): parameter for parameter in listed}
        body, form = spec.follow(operation.get("requestBody")), {}
        consumes = operation.get("consumes") or spec.document.get("consumes") or ["application/json"]
        for (place, name), parameter in parameters.items():
            if place == "body":  # this and formData are Swagger 2
                body = parameter | {"content": dict.fromkeys(consumes, parameter)}
            elif place == "formData":
                form[name] = parameter
            elif place == "path" or name.lower() not in (*fixed, *(_OWN_HEADERS if place == "header" else ())):
                self._parameter(place, name, parameter)
        if form:
            required = [name for name, parameter in form.items() if parameter.get("required")]
            schema = object_schema({name: _schema_of(parameter) for name, parameter in form.items()}, required)
            body = {"required": True, "content": {MULTIPART if MULTIPART in consumes else FORM: {"schema": schema}}}
        if body and body.get("content"):
            self._body(body)
        self.schema = spec.standalone(object_schema(self._properties, self._required))
        for key, node in self.schema["properties"].items():
            if node.get("format") == "binary" and "json" not in self._content:
                self.schema["properties"][key] = node | {"format": "file-handle"}

    def _add(self, slot: _Slot, schema: Schema, required: Any) -> None:
        key = re.sub(r"\W+", "_", slot.name).strip("_") or slot.place
        while key in self._slots:
            key = f"{'body' if slot.place == 'field' else slot.place}_{key}"
        self._slots[key], self._properties[key] = slot, schema
        self._required += [key] if required else []

    def _parameter(self, place: str, name: str, parameter: dict[str, Any]) -> None:
        style = "json" if "content" in parameter else parameter.get("style") or parameter.get("collectionFormat", "")
        explode = parameter.get(
            "explode", style in ("", "form") if "openapi" in self._spec.document else style == "multi"
        )
        about = {"description": parameter["description"]} if parameter.get("description") else {}
        required = place == "path" or parameter.get("required")
        self._add(_Slot(place, name, style, explode), _schema_of(parameter) | about, required)

    def _body(self, body: Schema) -> None:
        kinds = sorted(body["content"], key=lambda kind: ("json" not in kind, FORM not in kind, MULTIPART not in kind))
        self._content, self._needs_body = kinds[0].replace("*/*", "application/json"), bool(body.get("required"))
        given = (body["content"][kinds[0]] or {}).get("schema") or {}
        schema = self._spec.flat(given)
        if not any(kind in self._content for kind in ("json", FORM, MULTIPART)):
            textual = self._content.startswith("text/") or "xml" in self._content
            given = {"type": "string"} | ({"description": self._content} if textual else {"format": "binary"})
        elif "properties" in schema and not schema.keys() & {"anyOf", "oneOf"}:
            required = set(schema.get("required", ()))
            for name, child in schema["properties"].items():
                if MULTIPART in self._content and _is_file(self._spec.flat(child)):
                    child = {"type": "string", "format": "binary", "description": child.get("description")}
                self._add(_Slot("field", name), child, name in required)
            return
        self._add(_Slot("body", "body"), given, self._needs_body)

    def encode(self, arguments: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        """The path, and the options of an httpx request."""
        path, query, headers, cookies = self._path, [], {}, []
        body: Any = {} if self._needs_body else None
        for key, value in arguments.items():
            if (slot := self._slots.get(key)) is None:
                raise UsageError(f"There is no parameter {key!r}. There are: {', '.join(self._slots) or 'none'}.")
            if slot.place in ("field", "body"):
                body = value if slot.place == "body" else (body or {}) | {slot.name: value}
            elif value is None:
                continue
            elif slot.place == "query":
                query += _pairs(slot, value)
            elif slot.place == "header":
                headers[slot.name] = _joined(slot, value)
            elif slot.place == "cookie":
                cookies.append(f"{slot.name}={quote(_joined(slot, value), safe='')}")
            elif (text := _joined(slot, value)) and not {".", ".."} & set(re.split(r"[/\\]", text)):
                path = path.replace(f"{{{slot.name}}}", quote(text, safe=","))
            else:  # it would lead to another operation
                raise ToolError(f"{key} cannot be {text!r}. Give a real value.")
        if missing := re.search(r"\{([^{}]+)\}", path):
            raise ToolError(f"Give a value for {missing[1]}.")
        options = {"params": query, "headers": headers | ({"Cookie": "; ".join(cookies)} if cookies else {})}
        return path, options if body is None else options | self._payload(body, headers=options["headers"])

    def _payload(self, body: Any, headers: Any) -> dict[str, Any]:
        if MULTIPART in self._content:
            parts: list[Any] = []
            for name, value in body.items():
                if isinstance(value, File):
                    parts.append((name, (value.name, value.path.read_bytes(), value.mime)))
                elif value is not None:
                    values = value if isinstance(value, list) else [value]
                    parts += [(name, (None, _text(item).encode())) for item in values]
            return {"files": parts}
        headers["Content-Type"] = self._content
        if isinstance(body, File):
            headers["Content-Type"] = body.mime if "*" in self._content else self._content
            return {"content": body.path.read_bytes()}
        if FORM in self._content:
            slots = [(_Slot("field", name, "deepObject"), value) for name, value in body.items() if value is not None]
            return {"content": urlencode([pair for slot in slots for pair in _pairs(*slot)])}
        return {"content": json.dumps(body, ensure_ascii=False) if "json" in self._content else body}


def _schema_of(parameter: dict[str, Any]) -> Schema:
    holder = next(iter(parameter["content"].values())) if parameter.get("content") else parameter
    schema = holder.get("schema") or {key: value for key, value in holder.items() if key not in _NOT_SCHEMA}
    return schema | {"type": "string", "format": "binary"} if schema.get("type") == "file" else schema


def _is_file(schema: Schema) -> bool:
    inner = [schema.get("items") or {}, *schema.get("anyOf", ())]
    return any(node.get("format") == "binary" or "contentMediaType" in node for node in (schema, *inner))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _joined(slot: _Slot, value: Any) -> str:
    if slot.style == "json":
        return json.dumps(value)
    items = [part for pair in value.items() for part in pair] if isinstance(value, dict) else value
    return _SEPARATORS.get(slot.style, ",").join(map(_text, items if isinstance(items, list) else [items]))


def _pairs(slot: _Slot, value: Any) -> list[tuple[str, str]]:
    if isinstance(value, dict) and (slot.style == "deepObject" or slot.explode):
        return [(f"{slot.name}[{k}]" if slot.style == "deepObject" else k, _text(v)) for k, v in value.items()]
    if isinstance(value, list) and slot.explode:
        return [(slot.name, _text(item)) for item in value]
    return [(slot.name, _joined(slot, value))]
