"""ReAct: Thought, Action, Action Input, Observation. Three strategies share its syntax."""

import json

from ..core.messages import Message
from ..core.model import Reply, Request
from ..core.tools import Tool
from ..formats.reader import read_reply
from . import text
from .actions import Action, Finish, Generate
from .text import FINAL, Prompts, quoted


def react(request: Request, prompts: Prompts = None) -> Action:
    """A tool gets one string. One that needs several values gets JSON."""
    return _step(request, "react", prompts, [tool for tool in request.tools if text.only_input(tool)])


def structured_react(request: Request, prompts: Prompts = None) -> Action:
    return _step(request, "structured-react", prompts, [])


def conversational(request: Request, prompts: Prompts = None) -> Action:
    """For chat: it may answer at once, and its thought only says whether a tool is needed."""
    return _step(request, "conversational", prompts, [], thoughts=("I need a tool", "I can answer"))


def _step(request: Request, name: str, prompts: Prompts, plain: list[Tool], thoughts: tuple[str, ...] = ()) -> Action:
    if request.messages[-1].role == "assistant":
        return Finish(request.messages[-1].text)

    def write(message: Message) -> str:
        if message.role != "assistant":
            return f"Observation: {message.text}" if message.role == "tool" else message.text
        lines = [message.text]
        for call in message.calls:
            as_string = len(call.arguments) == 1 and any(tool.name == call.name for tool in plain)
            given = text.input_of(call) if as_string else json.dumps(call.arguments, ensure_ascii=False)
            lines += [f"Action: {call.name}", f"Action Input: {given}"]
        if message.calls or message.text.startswith("Thought"):
            return "\n".join(filter(None, lines))
        return f"Thought: {thoughts[1] if thoughts else 'I have the answer'}\n{FINAL} {message.text}"

    listing = "\n".join(
        f"{tool.name}: {tool.description} Input: {text.only_input(tool)}" if tool in plain else text.listed([tool])
        for tool in request.tools
    )
    system = text.system_prompt(request, name, prompts, listing)
    shown = text.view(request, system, write, _grammar(request, plain, thoughts), "\nObservation")
    return Generate(shown, lambda reply: text.unless_repeated(request, _read(reply, request)), FINAL)


def _read(reply: str, request: Request) -> Reply:
    read = read_reply(reply, request.tools)
    if read.calls or read.problem:
        return read
    before, answer = text.split_final(reply)
    if answer is None and before.lstrip("*").startswith("Thought"):
        return Reply(before, problem=f"After the Thought, write an Action or a {FINAL[:-1]}.")
    return Reply(read.text if answer is None else answer)


def _grammar(request: Request, plain: list[Tool], thoughts: tuple[str, ...]) -> str:
    tools = request.callable
    actions = " | ".join(f"{quoted(f'{tool.name}{chr(10)}Action Input: ')} input{i}" for i, tool in enumerate(tools))
    inputs = [f"input{i}: {'LINE' if t in plain else text.arguments_rule(request, t)}" for i, t in enumerate(tools)]
    before_action, before_answer = map(quoted, thoughts) if thoughts else ("LINE", "LINE")
    step = f'{before_action} "\\nAction: " ({actions}) BREAK?'
    answer = f'{before_answer} "\\n{FINAL} " TEXT'
    return "\n".join([f'start: "Thought: " {text.choices(request, step, answer, eager=not thoughts)}', *inputs])
