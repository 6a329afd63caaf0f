"""`surehand tools call`: run one tool as an agent would, with no model choosing."""

import argparse
import inspect
import json
import sys
from pkgutil import resolve_name
from typing import Any

from ..agent.toolset import Toolset
from ..bridges.registry import Alias, catalogue, load_tool
from ..core.context import Context
from ..core.media import File, attach
from ..core.messages import Call
from ..core.tools import Tool
from ..core.values import as_text, files_in, jsonable, shown
from ..models import resolve_model
from ..support.errors import ToolError, UsageError, suggest
from ..support.schema import alternatives
from ..support.threads import wait
from .options import own_stdout, tool_sources
from .tool_reference import signature
from .trace import printable


def _flags() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("surehand tools call NAME", add_help=False)
    add, unset = parser.add_argument, argparse.SUPPRESS  # or the defaults would undo `surehand tools --json call`
    add("--option", "-o", action="append", default=[], metavar="KEY=VALUE", help="an option of a built-in tool")
    add("--file", "-f", action="append", default=[], metavar="PATH", help="attach a file")
    add("--model", "-m", help="the model, for a tool that uses the agent's")
    add("--tools", "-t", action="append", default=unset, metavar="FILE.py", help="find NAME in this file")
    add("--json", action="store_true", default=unset, help="print one object: name, arguments, result, error, files")
    return parser


def register(actions: Any) -> None:
    parser = actions.add_parser("call", parents=[_flags()], help="run one tool; no approval is asked")
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("words", nargs=argparse.REMAINDER, help="KEY=VALUE, values in order, or one JSON object")
    parser.set_defaults(command=_call)


def _json(text: str) -> Any:
    try:
        return json.loads({"True": "true", "False": "false", "None": "null"}.get(text, text))
    except (ValueError, RecursionError):
        return text


def _options(name: str, pairs: list[str]) -> dict[str, Any]:
    """Values are JSON where they can be, but digits stay text for an option that takes no number."""
    item = catalogue().get(name)
    while isinstance(item, Alias):
        item = catalogue()[item.tool]
    parameters = dict(inspect.signature(resolve_name(item.target)).parameters) if item else {}
    options = {}
    for pair in pairs:
        key, equals, text = pair.partition("=")
        if not equals:
            raise UsageError(f"Write an option as KEY=VALUE, not {pair!r}.")
        hint, value = str(getattr(parameters.get(key), "annotation", "")), _json(text)
        textual = "str" in hint and "int" not in hint and "float" not in hint
        options[key] = text if textual and type(value) in (int, float) else value
    return options


def _takes_list(tool: Tool, name: str) -> bool:
    return any(
        kind.get("type") == "array" for kind in alternatives(tool.parameters["properties"][name], tool.parameters)
    )


def _arguments(tool: Tool, words: list[str]) -> dict[str, Any]:
    names = list(tool.parameters["properties"])
    whole = _json(words[0]) if len(words) == 1 else None
    if isinstance(whole, dict) and (not whole or not names or whole.keys() & set(names)):
        return whole
    arguments: dict[str, Any] = {}
    values = []
    for word in words:
        key, equals, value = word.partition("=")
        if not equals or key not in names:
            # `x=1; x` is a value, and so is `x=1` as code. Only a near miss is taken for a slip.
            if equals and key.isidentifier() and (advice := suggest(key, names)).startswith("Did you mean"):
                raise UsageError(f"{tool.name} has no parameter {key!r}. {advice}")
            values.append(word)
        elif key not in arguments:
            arguments[key] = value
        elif _takes_list(tool, key):
            arguments[key] = [*(before if isinstance(before := arguments[key], list) else [before]), value]
        else:
            raise UsageError(f"{key} is given twice. Give it once.")
    free = [name for name in names if name not in arguments]
    if len(values) > len(free):
        raise UsageError(f"Too many values for {signature(tool)}. Put quotes around a value with spaces.")
    return arguments | dict(zip(free, values, strict=False))


def _attach_paths(tool: Tool, arguments: dict[str, Any], files: list[File]) -> None:
    """Paths become the handles that a model would pass."""

    def handle(kind: type[File], path: Any) -> str:
        files.append(kind(str(path)))
        return files[-1].handle

    for name, kind in tool.media.items():
        if (value := arguments.get(name)) is not None:
            arguments[name] = [handle(kind, v) for v in value] if isinstance(value, list) else handle(kind, value)


def _find(args: argparse.Namespace) -> tuple[Toolset, Tool]:
    if not (sources := tool_sources(args.tools)):
        tool = load_tool(args.name, **_options(args.name, args.option))
        return Toolset([tool]), tool
    toolset = Toolset(sources)
    if args.option:
        raise UsageError("--option is for built-in tools. Leave out either it or --tools.")
    if args.name not in toolset.tools:
        raise UsageError(f"There is no tool named {args.name!r}. {suggest(args.name, toolset.tools)}")
    return toolset, toolset.tools[args.name]


def _call(args: argparse.Namespace) -> int:
    parser, rest = _flags(), vars(args).pop("words")  # parsed here, since a subcommand cannot mix flags and values
    parser.add_argument("words", nargs="*")
    words = parser.parse_intermixed_args(rest, args).words
    with own_stdout() as out:
        toolset, tool = _find(args)
        if tool.function is None:
            raise UsageError(f"{tool.name} has no function to call: only a paused run can supply its result.")
        call, files = toolset.mend(Call(tool.name, _arguments(tool, words))), list(map(attach, args.file))
        _attach_paths(tool, call.arguments, files)
        context = Context(files=tuple(files), model=resolve_model(args.model) if args.model else None)
        try:
            bound = toolset.bind(call, context)
        except ToolError as error:
            raise UsageError(f"{error}. It is called as {signature(tool)}.") from error
        call, _ = wait(toolset.execute(call, bound, context, None))
        made = files_in(call.result)
        if args.json:
            report = {name: jsonable(getattr(call, name)) for name in ("name", "arguments", "result", "error")}
            print(json.dumps(report | {"files": [file.record() for file in made]}), file=out)
        elif call.error is None:
            lines = [as_text(shown(call.result)), *(f"{file.handle}: {file.path}" for file in made)]
            print(printable("\n".join(lines)), file=out)
        if call.error is not None:
            print(printable(f"surehand: {call.error}"), file=sys.stderr)
    return int(call.error is not None)
