"""Self-ask: follow-up questions put to one search tool, then the final answer."""

import re

from ..core.messages import Call, Message
from ..core.model import Reply, Request
from . import text
from .actions import Action, Finish, Generate

_FINAL = "So the final answer is:"
_STEP = re.compile(r"Follow[ -]?up\**\s*[:：]\**\s*(.+)", re.IGNORECASE)


def self_ask(request: Request, prompts: text.Prompts = None) -> Action:
    tool, parameter = text.search_tool(request, "self-ask")
    if request.messages[-1].role == "assistant":
        return Finish(request.messages[-1].text)

    def read(reply: str) -> Reply:
        before, answer = text.split_final(reply, _FINAL)
        if not (step := _STEP.search(before)):
            return Reply(before if answer is None else answer)
        return text.unless_repeated(request, Reply(calls=(Call(tool.name, {parameter: step[1].strip()}),)))

    grammar = "start: " + text.choices(request, '"Follow up: " LINE BREAK?', f'"{_FINAL} " TEXT')
    system = text.system_prompt(request, "self-ask", prompts)
    return Generate(text.view(request, system, _write, grammar, "\nIntermediate answer"), read, _FINAL)


def _write(message: Message) -> str:
    if message.role == "assistant" and (message.calls or not message.text):
        return "\n".join(f"Follow up: {text.input_of(call)}" for call in message.calls)
    labels = {"user": "Question: ", "tool": "Intermediate answer: ", "assistant": f"{_FINAL} "}
    return labels.get(message.role, "") + message.text
