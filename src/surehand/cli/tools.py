"""`surehand tools`."""

import argparse
import json
from typing import Any

from ..agent.toolset import Toolset
from ..core.registry import tool_names
from .options import own_stdout, tool_sources


def register(commands: Any) -> None:
    parser = commands.add_parser("tools", help="list the built-in tools, or show your own as the model sees them")
    parser.add_argument("--tools", "-t", action="append", default=[], metavar="NAME,FILE.py", help="show these")
    parser.add_argument("--json", action="store_true", help="print their schemas")
    parser.set_defaults(command=_list)


def _list(args: argparse.Namespace) -> int:
    with own_stdout() as out:
        tools = Toolset(tool_sources(args.tools) or tool_names()).tools.values()
        if args.json:
            print(json.dumps([tool.spec for tool in tools], indent=2), file=out)
            return 0
        for tool in tools:
            required = tool.parameters.get("required", ())
            names = [name + ("" if name in required else "?") for name in tool.parameters["properties"]]
            marks = (tool.effects or "unmarked") + (", needs approval" if tool.approval else "")
            print(f"{tool.name}({', '.join(names)})  [{marks}]\n    {tool.description}", file=out)
    return 0
