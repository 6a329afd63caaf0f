"""The server's routes, from its OpenAPI description."""

import json

from tables import sentences, table

from surehand import Agent
from surehand.models import ScriptedModel
from surehand.server import create_app

BOUNDS = {
    "minimum": "at least {:,.0f}",
    "exclusiveMinimum": "above {:,.0f}",
    "maximum": "at most {:,.0f}",
    "minItems": "{:,} or more items",
    "maxItems": "at most {:,} items",
    "maxLength": "at most {:,} characters",
}
BODIES = {"application/json": "JSON", "multipart/form-data": "form", "application/x-www-form-urlencoded": "form"}


def kind(node):
    if "anyOf" in node:
        return " or ".join(kind(option) for option in node["anyOf"] if option.get("type") != "null")
    if "enum" in node or "const" in node:
        return " or ".join(f"`{json.dumps(value)}`" for value in node.get("enum") or [node["const"]])
    if "contentMediaType" in node or node.get("format") == "binary":
        return "file"
    name = f"list of {kind(node['items'])}s" if node.get("type") == "array" else node.get("type", "any")
    bounds = ", ".join(text.format(node[key]) for key, text in BOUNDS.items() if key in node)
    return f"{name} ({bounds})" if bounds else name


def field(name, place, node, required):
    default = f"default: `{json.dumps(node['default'])}`" if node.get("default") else ""
    return f"`{name}`", place, kind(node), sentences("required" * required, node.get("description"), default)


def fields(operation, schemas):
    for item in operation.get("parameters", ()):
        if item["in"] != "path":
            yield field(item["name"], item["in"], item["schema"], item["required"])
    for media, content in operation.get("requestBody", {}).get("content", {}).items():
        given = content["schema"].get("anyOf", [content["schema"]])[0]  # a body may be optional
        body = schemas[given["$ref"].rpartition("/")[2]]
        for name, node in body["properties"].items():
            yield field(name, BODIES[media], node, name in body.get("required", ()))


def page():
    spec, groups = create_app(Agent(ScriptedModel([])), store=":memory:").openapi(), {}
    for path, operations in spec["paths"].items():
        for method, operation in operations.items():
            groups.setdefault(operation["tags"][0], []).append((f"{method.upper()} {path}", operation))
    yield "# Route reference"
    yield (
        "It says what each route takes, as a running server does at `/docs` and `/openapi.json`.\n"
        "[The HTTP API](http-api.md) has the answers and the events. `POST /mcp` is [the tool hub](hub.md) over MCP."
    )
    for tag, operations in groups.items():
        yield f"## {tag.capitalize()}"
        for route, operation in operations:
            yield f"### `{route}`"
            about, status = operation.get("description") or operation["summary"].lower(), min(operation["responses"])
            yield sentences(about, f"it answers {status}" * (status != "200"))
            yield table(["Field", "In", "Type", "Meaning"], fields(operation, spec["components"]["schemas"]))
