"""Find the calls in a reply's text, whole or streamed. A call that is cut off or only quoted never counts."""

import re
from collections.abc import Sequence

from ..core.messages import Call
from ..core.model import Reply
from ..core.tools import Tool
from .dialects import ARGUMENT_KEYS, MARKERS, NAME_KEYS, Tools, find_tool, from_data, python_calls, react
from .lenient import Scanner, Unreadable

_THOUGHT = re.compile(r"\s*<think>.*?(?:</think>|\Z)\s*", re.DOTALL)
_LABELS = ("Action", "Thought", "Final Answer")
_SCAN = re.compile(
    r"(?P<quoted>```.*?(?:```|\Z)|`[^`\n]*`|^> [^\n]*)"
    rf"|(?P<marker>{'|'.join(map(re.escape, MARKERS))})"
    r"|(?P<action>^\**Action\**[ \t]*[:：]\**)"
    r"|(?P<invented><tool_response>|^Observation[ \t]*[:：]|^✿RESULT✿)",
    re.DOTALL | re.MULTILINE,
)
_FINAL = re.compile(r"^\**Final Answer\**[ \t]*[:：]\**", re.MULTILINE)
_CALL_OBJECT = re.compile(rf"""[\[\s]*\{{.*?["']?(?:{"|".join(NAME_KEYS)})["']?\s*:\s*["']([^"']+)""", re.DOTALL)
_HAS_ARGUMENTS = re.compile(rf"""["'](?:{"|".join(ARGUMENT_KEYS[:4])})["']\s*:""")
_LOOK_AHEAD = 1000  # characters after "Action:" that show whether it starts a call


def _unmarked(text: str, tools: Tools) -> list[Call]:
    """A reply that is nothing but call objects or Python calls, perhaps in a fence."""
    fenced = re.fullmatch(r"```(?:json|tool_code|tool_call)?\n(.*?)(?:```)?", text, re.DOTALL)
    scanner, calls = Scanner(fenced[1].strip() if fenced else text), []
    if (found := re.match(r"\[?\s*([\w.-]+)\(", scanner.text)) and find_tool(found[1], tools):
        while re.compile(r"\s*\[?\s*[\w.-]+\(").match(scanner.text, scanner.at):
            calls += python_calls(scanner, tools)
    elif found := _CALL_OBJECT.match(scanner.text[:2000]):
        known, with_arguments = find_tool(found[1], tools), _HAS_ARGUMENTS.search(scanner.text)
        if with_arguments or (known and (len(scanner.text) < found.end() + 8 or not scanner.text.endswith(("}", "]")))):
            while scanner.skip() in ("{", "["):
                data = scanner.value()
                if isinstance(data, dict) and "description" in data:  # a tool's definition, not a call
                    return []
                calls += from_data(data, tools)
                scanner.take(",", ";")
    return [] if scanner.text[scanner.at :].strip("} \n") else calls


def _marked(text: str, tools: Tools) -> tuple[str, list[Call]]:
    calls: list[Call] = []
    before, at = text, 0
    while found := _SCAN.search(text, at):
        at = found.end()
        if found["invented"] and calls:  # the model imagines the result and goes on
            break
        scanner = Scanner(text, at)
        if found["marker"] and re.match(r"[^\S\n]+[^\W\d]\w*[ .,]|[.,，。]", text[at : at + 40]):
            continue  # prose about the marker
        if found["marker"]:
            new = MARKERS[found["marker"]](scanner, tools)
        elif found["action"] and _is_action(text[at : at + _LOOK_AHEAD], tools):
            new = react(scanner, tools)
        else:
            continue
        before = before if calls else text[: found.start()]
        calls += new
        scanner.match(re.compile(r"\s*```"))  # closes the call's own fence
        at = scanner.at
    return before, calls


def _is_action(rest: str, tools: Tools) -> bool:
    """Whether a line that starts with "Action:" is a call, and not a heading in prose."""
    name = re.match(r"\s*`?([\w.-]+)`?[ \t]*(?:\(|\n|\Z)", rest)
    return bool((name and find_tool(name[1], tools)) or re.match(r"\s*(?:```\w*\s*)?\{|[^\n]*\s*\**Action Input", rest))


def _without_thought(text: str) -> str:
    return text[found.end() :] if (found := _THOUGHT.match(text)) else text.lstrip()


def read_reply(text: str, tools: Sequence[Tool]) -> Reply:
    text, by_name = _without_thought(text).rstrip(), {tool.name: tool for tool in tools}
    if "</think>" in text and "<think>" not in text:  # the template opened the thought
        before, _, after = text.partition("</think>")
        text = after.strip() if after[:1] in ("\n", "") or before.endswith("\n") else text
    if not tools:
        return Reply(text)
    try:
        before, calls = ("", calls) if (calls := _unmarked(text, by_name)) else _marked(text, by_name)
    except Unreadable as error:
        return Reply(text, problem=error.problem)
    if len(calls) == 1 and calls[0].name == "Final Answer":
        return Reply(text)
    if not calls and text.lstrip("*").startswith(_LABELS) and (final := _FINAL.search(text)):
        return Reply(text[final.end() :].strip())
    return Reply(before.strip(), tuple(calls))


class Gate:
    """Lets through, as a reply streams in, the text that can no longer turn out to be a call."""

    _STOPS = (*MARKERS, "</think>", "\nAction", "\n**Action")

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._openers = (
            "<think>",
            *(("{", "[", "```", "**Action", "**Thought", "**Final", *_LABELS) if tools else ()),
        )
        self._openers += tuple(f"{tool.name}(" for tool in tools)
        self._stops = self._STOPS if tools else ("</think>",)
        self._held, self._open, self._shut, self.shown = "", False, False, ""

    def feed(self, piece: str) -> str:
        if self._shut:
            return ""
        self._held += piece
        if not self._open:
            if self._held.lstrip().startswith("<think>") and "</think>" not in self._held[-len(piece) - 8 :]:
                return ""
            self._held = _without_thought(self._held)
            self._shut = self._held.startswith(self._openers[1:])
            if self._shut or any(opener.startswith(self._held[: len(opener)]) for opener in self._openers):
                return ""
            self._open = True
        held, end = self._held, len(self._held)
        for stop in self._stops:
            if (at := held.find(stop)) >= 0:
                end, self._shut = min(end, at), True
            elif partial := next((n for n in range(min(len(stop), len(held)), 0, -1) if held.endswith(stop[:n])), 0):
                end = min(end, len(held) - partial)
        free = held[:end].rstrip()
        self._held, self.shown = held[len(free) :], self.shown + free
        return free
