"""Training rows: read from OpenAI's or xLAM's format, from cases or from stored runs, and written in OpenAI's."""

import datetime
import functools
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ..core.context import Context
from ..core.events import Decided, Outcome, Said
from ..core.messages import Call, Message
from ..core.openai import from_openai, to_openai
from ..core.run import Run
from ..core.tools import Tool
from ..evals.recording import conversation_of
from ..store import Store
from ..support.errors import UsageError, suggest
from ..support.files import atomic, explain_disk_errors, read_text

_XLAM_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "dict": "object"}
_XLAM_TYPES |= dict.fromkeys(["list", "tuple", "set"], "array")
_MAX_REPORTED = 10
_MAX_RUNS = 5000


@dataclass(frozen=True)
class Label:
    """What a written world says about a reply, beyond its text."""

    note: str = ""
    outcome: Outcome | None = None
    taught: bool = True
    wrong_calls: tuple[Call, ...] = ()  # writes that tempt in its place
    false_claims: tuple[str, ...] = ()


@dataclass(frozen=True)
class Row:
    messages: tuple[Message, ...]
    tools: tuple[Tool, ...]
    kind: str = field(default="example", compare=False)
    today: datetime.date | None = None
    labels: Mapping[int, Label] = field(default_factory=dict, compare=False)  # by the index of a reply

    def label(self, index: int) -> Label:
        return self.labels.get(index, Label())


def check(row: Row) -> Row:
    """The row itself, or a `ValueError` that says why nothing should learn from it."""
    roles, tools = [message.role for message in row.messages], {tool.name: tool for tool in row.tools}
    if "user" not in roles or "assistant" not in roles[roles.index("user") :]:
        raise ValueError("it needs a user's message and a reply after it")
    if "assistant" in roles[: roles.index("user")]:
        raise ValueError("a reply comes before the user's first message")
    for index, message in enumerate(row.messages):
        if message.role in ("user", "assistant") and not (message.calls or message.text.strip()):
            raise ValueError(f"a message of the {message.role} is empty")
        label = row.label(index)
        taught = message.calls if message.role == "assistant" and label.taught else ()
        for call in (*taught, *label.wrong_calls):
            if call.name not in tools:
                raise ValueError(f"it calls {call.name!r}, which is not among its tools. {suggest(call.name, tools)}")
            try:
                tools[call.name].bind(call.arguments, Context())
            except Exception as error:  # a validator of the user's may raise anything
                raise ValueError(f"the arguments of {call.name} are invalid: {error}") from error
    return row


@functools.lru_cache(maxsize=4096)
def _tool(schema: str) -> Tool:
    return Tool.from_schema(json.loads(schema))


def _listed(value: Any, name: str) -> list[dict[str, Any]]:
    """xLAM, and some exports of the other format, hold their lists as JSON text."""
    value = json.loads(value) if isinstance(value, str) else value
    if not (isinstance(value, list) and all(isinstance(item, dict) for item in value)):
        raise ValueError(f"`{name}` must be a list of objects")
    return value


def _xlam_tool(tool: dict[str, Any]) -> dict[str, Any]:
    properties, required = {}, []
    for name, about in tool.get("parameters", {}).items():
        hint = about.get("type", "").lower()
        kind = _XLAM_TYPES.get(hint.partition(",")[0].partition("[")[0].strip())
        properties[name] = ({"type": kind} if kind else {}) | {"description": about.get("description", "")}
        if "optional" not in hint and "default" not in about:
            required.append(name)
    return tool | {"parameters": {"type": "object", "properties": properties, "required": required}}


def _row(data: Any, default_tools: Sequence[Tool]) -> Row:
    if not isinstance(data, dict) or not data.keys() & {"messages", "query", "ask"}:
        raise ValueError("it has neither `messages` (OpenAI's format) nor `query` (xLAM's) nor `ask` (a case)")
    if "ask" in data:
        return check(Row(tuple(conversation_of(data)), tuple(default_tools), "case"))
    schemas = _listed(data.get("tools") or data.get("functions") or [], "tools")
    if "messages" in data:
        turns = _listed(data["messages"], "messages")
    else:
        calls = [{"function": call} for call in _listed(data["answers"], "answers")]
        turns = [{"role": "user", "content": data["query"]}, {"role": "assistant", "tool_calls": calls}]
        schemas = list(map(_xlam_tool, schemas))
    tools = tuple(_tool(json.dumps(schema)) for schema in schemas) if "tools" in data or schemas else default_tools
    return check(Row(from_openai(turns), tuple(tools), str(data.get("kind", "example"))))


def read_rows(path: Path, default_tools: Sequence[Tool] = ()) -> list[Row]:
    """A file of one row a line, or one JSON list of rows. Rows that list no tools get `default_tools`."""
    text, rows, problems = read_text(path), [], []
    entries: list[tuple[str, Any]] = [
        (f"line {i}", line) for i, raw in enumerate(text.split("\n"), 1) if (line := raw.strip().lstrip("\ufeff"))
    ]
    if text.lstrip().startswith("["):
        try:
            entries = [(f"item {i}", item) for i, item in enumerate(json.loads(text), 1)]
        except (ValueError, RecursionError) as error:
            raise UsageError(f"{path} is not JSON ({error}). Put one whole row on each line.") from error
    for where, entry in entries:
        try:
            rows.append(_row(json.loads(entry) if isinstance(entry, str) else entry, default_tools))
        except json.JSONDecodeError as error:
            problems.append(f"{path}, {where}: not JSON ({error.msg}). Put one whole row on each line.")
        except (KeyError, TypeError, AttributeError, ValueError, RecursionError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
            problems.append(f"{path}, {where}: {cause}" + "." * (not cause.endswith((".", "?"))))
    if problems:
        more = [f"... and {len(problems) - _MAX_REPORTED} more bad rows."] * (len(problems) > _MAX_REPORTED)
        raise UsageError("\n".join(problems[:_MAX_REPORTED] + more))
    if not rows:
        raise UsageError(f"{path} holds no rows. Put one JSON object on each line.")
    return rows


def write_text(path: Path, text: str) -> None:
    with explain_disk_errors(path.parent), atomic(path) as scratch:
        scratch.write_text(text, "utf-8", errors="replace", newline="\n")


def write_lines(path: Path, items: Iterable[Any]) -> None:
    write_text(path, "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in items))


def to_dict(row: Row) -> dict[str, Any]:
    return {"messages": to_openai(row.messages), "tools": [tool.spec for tool in row.tools]}


def _was_corrected(run: Run) -> bool:
    written = {call.id: call.arguments for e in run.events if isinstance(e, Said) for call in e.message.calls}
    edits = (e.call for e in run.events if isinstance(e, Decided) and e.verdict == "approved")
    return any(written.get(call.id, call.arguments) != call.arguments for call in edits)


def stored_rows(store: Store, tools: Sequence[Tool]) -> Iterator[Row]:
    """The answered runs that are marked good, or whose arguments the user edited, if they fit these tools."""
    for summary in reversed(store.runs(limit=_MAX_RUNS, status="answered")):
        run = store.load(summary.id)
        refused = any(isinstance(event, Said) and event.problem for event in run.events)
        if refused or summary.mark == "bad" or not (summary.mark == "good" or _was_corrected(run)):
            continue
        try:
            yield check(Row(tuple(replace(message, files=()) for message in run.messages), tuple(tools), "stored"))
        except ValueError:
            continue
