"""A typed final answer."""

import json
import re
from typing import Any

import pydantic

from ..core.signature import explain
from ..support.errors import ToolError, UsageError
from ..support.schema import lean

ASK_FOR_JSON = "Give the answer as JSON only, following this schema: "


def unfenced(text: str) -> str:
    fenced = re.fullmatch(r"```\w*\n(.*)```", text.strip(), re.DOTALL)
    return fenced[1] if fenced else text


class Output:
    def __init__(self, kind: Any) -> None:
        try:
            self._adapter: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(kind)
            self.schema = self._adapter.json_schema()
        except pydantic.PydanticUserError as error:
            raise UsageError(f"output={kind!r} has no JSON schema. Use a pydantic model or a dataclass.") from error
        shown = json.dumps(lean(self.schema), ensure_ascii=False)
        self.prompt = ASK_FOR_JSON + shown

    def parse(self, text: str) -> Any:
        try:
            return self._adapter.validate_json(unfenced(text))
        except pydantic.ValidationError as error:
            is_json = error.errors()[0]["type"] != "json_invalid"
            raise ToolError(f"{explain(error)}. {self.prompt}" if is_json else self.prompt) from error
