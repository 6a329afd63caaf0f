"""One small function for each way of writing a call. Each reads from a scanner placed after its marker."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ..core.messages import Call
from ..core.tools import Tool
from .lenient import Scanner, Unreadable, read_arguments

Tools = Mapping[str, Tool]
NAME_KEYS = ("name", "action", "tool", "tool_name", "function")
ARGUMENT_KEYS = ("arguments", "parameters", "args", "action_input", "tool_input", "input", "params")
_NAME = re.compile(r"\s*[`'\"]?([\w./:-]*\w)[`'\"]?")
_FENCE = re.compile(r"\s*```\w*")
_PARAMETER = re.compile(r"\s*<parameter=([^>]+)>\n?(.*?)\n?</parameter>", re.DOTALL)
_GLM_PAIR = re.compile(r"\s*<arg_key>(.*?)</arg_key>\s*<arg_value>(.*?)</arg_value>", re.DOTALL)
_INPUT = re.compile(r"\s*(?:\**Action Input\**|✿ARGS✿|行动输入)\s*[:：]\**[ \t]*", re.IGNORECASE)
REACT_END = re.compile(r"\n\s*\**(?:Observation|Thought|Final Answer|Action|✿\w+✿)\**\s*[:：]|\Z")


def find_tool(name: str, tools: Tools) -> Tool | None:
    """The tool that a name surely means: itself, or the only one alike but for a namespace or spelling."""
    if name in tools:
        return tools[name]
    for written in (name, name.partition(".")[2]):
        key = re.sub(r"[\W_]", "", written).lower()
        alike = (
            [tools[written]]
            if written in tools
            else [t for n, t in tools.items() if re.sub(r"[\W_]", "", n).lower() == key]
        )
        if alike:
            return alike[0] if len(alike) == 1 else None
    return None


def make_call(name: str, arguments: Any, tools: Tools) -> Call:
    tool = find_tool(name, tools)
    if tool and isinstance(arguments, str) and arguments.strip() and not arguments.lstrip('" \n').startswith("{"):
        takes = tool.parameters.get("required") or list(tool.parameters.get("properties", ()))
        if len(takes) <= 1:  # one plain value for a tool that needs one
            arguments = dict.fromkeys(takes, arguments)
    return Call(tool.name if tool else name, read_arguments(arguments))


def from_data(data: Any, tools: Tools) -> list[Call]:
    if isinstance(data, dict) and isinstance(inner := data.get("tool_calls") or data.get("function"), dict | list):
        data = inner
    if isinstance(data, list):
        return [call for item in data for call in from_data(item, tools)]
    if not isinstance(data, dict) or not (key := next((k for k in NAME_KEYS if isinstance(data.get(k), str)), None)):
        raise Unreadable("it names no tool")
    rest = {k: v for k, v in data.items() if k not in (key, "id", "type")}
    return [make_call(data[key], next((data[k] for k in ARGUMENT_KEYS if k in data), rest), tools)]


def _name(scanner: Scanner) -> str:
    if not (found := scanner.match(_NAME)):
        raise scanner.fail("a tool's name")
    return found[1]


def python_calls(scanner: Scanner, tools: Tools) -> list[Call]:
    """`f(a=1)` or `[f(a=1), g()]`."""
    listed, calls = scanner.take("["), []
    while True:
        name = _name(scanner)
        if not scanner.take("("):
            raise scanner.fail("'('")
        tool = find_tool(name, tools)
        calls.append(
            make_call(
                name,
                scanner.pairs(")", 1, tuple(tool.parameters.get("properties", ())) if tool else ()),
                tools,
            )
        )
        if listed:
            scanner.separator("]")
        if not listed or scanner.take("]"):
            return calls


def named(scanner: Scanner, tools: Tools) -> list[Call]:
    """A name, a separator, then an object or tagged pairs: Mistral, DeepSeek, Llama, Qwen-Coder, GLM, Gemma."""
    scanner.match(re.compile(r"\s*(?:function<｜tool▁sep｜>|call:)"))
    name = _name(scanner)
    scanner.match(re.compile(r">|(?:\[CALL_ID\]\w+)?\[ARGS\]|<｜tool▁sep｜>"))
    scanner.match(_FENCE)
    if scanner.skip() == "{":
        return [make_call(name, scanner.value(), tools)]
    pairs = {}
    while pair := scanner.match(_PARAMETER) or scanner.match(_GLM_PAIR):
        pairs[pair[1].strip()] = pair[2]
    if not scanner.match(re.compile(r"\s*</(?:function|tool_call)>")):  # more pairs may have been cut off
        raise scanner.fail("the end of the call")
    return [make_call(name, pairs, tools)]


def tagged(scanner: Scanner, tools: Tools) -> list[Call]:
    """Whatever a model puts behind an opening tag."""
    scanner.match(_FENCE)
    scanner.skip()
    if scanner.match(re.compile("<function=")):
        return named(scanner, tools)
    if re.compile(r"\[?\s*[\w./:-]+\(").match(scanner.text, scanner.at):
        return python_calls(scanner, tools)
    if scanner.skip() not in ("{", "["):
        return named(scanner, tools)
    calls = from_data(scanner.value(), tools)
    while scanner.match(re.compile(r"\s*[,;]?\s*(?=\{)")):
        calls += from_data(scanner.value(), tools)
    return calls


def interpreter(scanner: Scanner, tools: Tools) -> list[Call]:
    """InternLM2's block of Python, for the tool that runs code."""
    if not (block := scanner.match(re.compile(r"\s*```\w*\n(.*?)\n?```\s*(?:<\|action_end\|>|\Z)", re.DOTALL))):
        raise Unreadable("its block of code is not closed")
    takers = [name for name, tool in tools.items() if tool.parameters.get("required") == ["code"]]
    return [Call(takers[0] if len(takers) == 1 else "python", {"code": block[1]})]


def react(scanner: Scanner, tools: Tools) -> list[Call]:
    """`Action: name` and `Action Input: ...`, or an action object."""
    if scanner.match(_FENCE) or scanner.skip() == "{" or re.compile(r"[\w.-]+\(").match(scanner.text, scanner.at):
        return tagged(scanner, tools)
    name = _name(scanner)
    if not scanner.match(_INPUT):
        return [make_call(name, {}, tools)]
    scanner.match(_FENCE)
    start = scanner.at
    if scanner.text[start:].lstrip()[:1] in ("{", '"'):
        return [make_call(name, scanner.value(), tools)]
    scanner.at = REACT_END.search(scanner.text, start).start()  # type: ignore[union-attr]
    return [make_call(name, scanner.text[start : scanner.at].strip().removesuffix("```").strip(), tools)]


MARKERS: dict[str, Callable[[Scanner, Tools], list[Call]]] = {
    "<tool_call>": tagged,
    "<|tool_call|>": tagged,
    "<|tool_call>": named,
    "<|tool_call_start|>": tagged,
    "<function_call>": tagged,
    "<|python_tag|>": tagged,
    "<|action_start|><|plugin|>": tagged,
    "<|action_start|><|interpreter|>": interpreter,
    "[TOOL_CALLS]": tagged,
    "<function=": named,
    "<start_function_call>": named,
    "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>": named,
    "<｜tool▁call▁begin｜>": named,
    "✿FUNCTION✿:": react,
}
