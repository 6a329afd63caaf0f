"""Read an OpenAPI document, and take self-contained schemas out of it."""

import json
import re
from typing import Any
from urllib.parse import unquote, urlsplit

from ..support.errors import UsageError
from ..support.extras import require
from ..support.schema import Schema, map_children
from .schemas import modernise

MAX_BYTES = 50_000_000  # in a spec, and in a response
MAX_DEPTH = 100
MAX_VALUES = 3_000_000
MAX_DEFINITIONS = 50  # in one tool; a reference beyond them allows anything
_SCALARS = {  # as in JSON: PyYAML's own rules would read `no`, `12:30` and `2024-01-31` as other types than text
    "null": "~|null|",
    "bool": "[Tt]rue|[Ff]alse|TRUE|FALSE",
    "int": "-?(0|[1-9][0-9]*)",
    "float": r"-?[0-9]+(\.[0-9]+([eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+)",
    "merge": "<<",
}


def origin(url: object) -> str:
    """The part of a URL that is safe to show: it has no login, path or query."""
    parts = urlsplit(str(url))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}"


def parse(text: str, where: str) -> Any:
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else _yaml(text, where)
    except json.JSONDecodeError as error:
        raise UsageError(f"{where} is not valid JSON: {error}.") from error
    except RecursionError:
        raise UsageError(f"{where} is nested more than {MAX_DEPTH} levels deep.") from None


def _yaml(text: str, where: str) -> Any:
    yaml = require("yaml", "openapi")
    rules = {None: [(f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{rule})$")) for tag, rule in _SCALARS.items()]}
    loader = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {"yaml_implicit_resolvers": rules})
    sizes: dict[str | None, int] = {}
    count, opened = 0, []
    try:
        for event in yaml.parse(text, loader):  # measure first: aliases multiply, and the C loader has no depth limit
            count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
            if isinstance(event, yaml.CollectionStartEvent):
                opened.append((event.anchor, count))
                sizes[event.anchor] = MAX_VALUES  # an alias inside itself never ends
            elif isinstance(event, yaml.CollectionEndEvent):
                anchor, start = opened.pop()
                sizes[anchor] = count - start
            if len(opened) > MAX_DEPTH:
                raise RecursionError
            if count > MAX_VALUES:
                raise UsageError(f"{where} holds more than {MAX_VALUES:,} values, counting its aliases.")
        return json.loads(json.dumps(yaml.load(text, loader), default=str))  # every key becomes text
    except (yaml.YAMLError, TypeError) as error:
        raise UsageError(f"{where} is not valid YAML: {' '.join(str(error).split())}") from error


class Spec:
    def __init__(self, document: Any, where: str) -> None:
        if not (isinstance(document, dict) and document.keys() & {"openapi", "swagger"}):
            raise UsageError(f"{where} is no OpenAPI document: it lacks the key 'openapi'. Give the JSON or YAML spec.")
        self.document: dict[str, Any] = document

    def follow(self, node: Any) -> Any:
        """What a reference leads to. Another file or URL is never fetched."""
        for _ in range(32):
            if not (isinstance(node, dict) and isinstance(reference := node.get("$ref"), str)):
                return node
            if not reference.startswith("#/"):
                raise UsageError(f"{reference!r} is in another document. Bundle the spec into one file")
            target: Any = self.document
            try:
                for step in unquote(reference).split("/")[1:]:
                    target = target[
                        int(step) if isinstance(target, list) else step.replace("~1", "/").replace("~0", "~")
                    ]
                node = target | {key: value for key, value in node.items() if key != "$ref"}
            except (LookupError, TypeError, ValueError):
                raise UsageError(f"{reference!r} leads nowhere") from None
        raise UsageError(f"{reference!r} leads in a circle")

    def flat(self, node: Any) -> Schema:
        """One node with its reference followed, its `allOf` merged, and without what only responses hold."""
        merged: Schema = {"properties": {}, "required": []}
        parts, seen = [node], set()
        for part in parts:  # the list grows
            if not isinstance(part, dict) or id(part) in seen:
                continue
            seen.add(id(part))
            part = modernise(self.follow(part))
            parts += part.pop("allOf", ())
            for name, child in part.get("properties", {}).items():
                earlier = merged["properties"].get(name, {})
                merged["properties"][name] = child | earlier if isinstance(child, dict) else {}
            merged["required"] += part.get("required", [])
            for key, value in part.items():
                merged.setdefault(key, value)
        dropped = {name for name, child in merged["properties"].items() if self.follow(child).get("readOnly")}
        merged["properties"] = {name: child for name, child in merged["properties"].items() if name not in dropped}
        merged["required"] = [name for name in dict.fromkeys(merged["required"]) if name not in dropped]
        merged |= {"type": "object"} if merged["properties"] and "type" not in merged else {}
        return {key: value for key, value in merged.items() if value or key not in ("properties", "required")}

    def standalone(self, schema: Schema) -> Schema:
        """`schema` with all that it refers to under `$defs`."""
        names: dict[str, str] = {}
        waiting: list[str] = []

        def convert(node: Schema) -> Schema:
            wrapped = node["allOf"][0] if len(node.get("allOf", ())) == 1 and "properties" not in node else node
            if not isinstance(reference := wrapped.get("$ref"), str):
                return map_children(self.flat(node), convert)
            if reference not in names and len(names) < MAX_DEFINITIONS:
                name = re.sub(r"\W", "_", reference.rpartition("/")[2])
                names[reference] = f"{name}_{len(names)}" if name in names.values() else name
                waiting.append(reference)
            about = {"description": node["description"]} if node.get("description") else {}
            return ({"$ref": f"#/$defs/{names[reference]}"} if reference in names else {}) | about

        schema, definitions = map_children(schema, convert), {}
        for reference in waiting:  # the list grows
            definitions[names[reference]] = map_children(self.flat({"$ref": reference}), convert)
        return schema | ({"$defs": definitions} if definitions else {})
