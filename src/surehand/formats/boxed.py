"""A typed answer that is no object, written as the one field of an object.

Asked for JSON, a model opens a brace. Barred from that, it writes noise, such as a minus sign before the right number.
Some servers also take no schema but an object's.
"""

import re

from ..support.schema import Schema, resolve

_DEFINITIONS = ("$defs", "definitions")  # references find them at the root
_BOX = re.compile(r'\{\s*"answer"\s*:(.*)\}', re.DOTALL)


def needs_box(schema: Schema) -> bool:
    root = resolve(schema, schema)
    return root.get("type") != "object" and "properties" not in root


def box(schema: Schema) -> Schema:
    definitions = {key: value for key, value in schema.items() if key in _DEFINITIONS}
    answer = {key: value for key, value in schema.items() if key not in _DEFINITIONS}
    fields = {"properties": {"answer": answer}, "required": ["answer"], "additionalProperties": False}
    return {"type": "object", **fields, **definitions}


def unbox(text: str) -> str:
    """The value as it was written. A server that ignores the schema may have left it bare."""
    boxed = _BOX.fullmatch(text.strip())
    return boxed[1].strip() if boxed else text
