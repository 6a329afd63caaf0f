"""What the strategies share whose steps are plain text.

The log holds ordinary calls and results. A strategy shows them to the model in its own syntax, and reads that back.
"""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from string import Template

from ..core.messages import Call, Message, current_turn, files_of, finished_calls
from ..core.model import Reply, Request
from ..core.tools import Tool
from ..formats.grammar import json_rules, with_files
from ..support.errors import UsageError
from ..support.words import is_chinese
from .actions import Finish
from .prompts import PROMPTS

Prompts = Mapping[str, str] | None
FINAL = "Final Answer:"
REPEATED = "You already have that result. Give the final answer."
# Terminals for grammars. A line may end in a break, or the model would go on for want of one.
TERMINALS = "LINE: /[^\\n]{1,300}/\nBREAK: /\\n{1,2}/\nTEXT: /\\S(.|\\n)*/"


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def system_prompt(request: Request, name: str, given: Prompts, tools: str = "") -> str:
    language = "zh" if is_chinese(current_turn(request.messages)[0].text) else "en"
    return Template({**PROMPTS[name], **(given or {})}[language]).safe_substitute(tools=tools)


def listed(tools: Sequence[Tool]) -> str:
    lines = []
    for tool in tools:
        arguments = tool.spec["function"]["parameters"].get("properties", {})
        lines.append(f"{tool.name}: {tool.description} Arguments: {json.dumps(arguments, ensure_ascii=False)}")
    return "\n".join(lines)


def arguments_rule(request: Request, tool: Tool) -> str:
    return next(iter(json_rules(with_files(tool.parameters, files_of(request.messages)))))


def view(request: Request, system: str, write: Callable[[Message], str], grammar: str, *stop: str) -> Request:
    """The conversation with each message as `write` puts it. A message that it leaves empty is left out."""
    turns = [Message("system", "\n\n".join([*(m.text for m in request.messages if m.role == "system"), system]))]
    for message in request.messages:
        if message.role != "system" and (text := write(message)):
            turn = Message("assistant" if message.role == "assistant" else "user", text, files=message.files)
            if turns[-1].role == turn.role:
                before = turns.pop()
                turn = replace(turn, text=f"{before.text}\n{text}", files=before.files + turn.files)
            turns.append(turn)
    return Request(
        tuple(turns),
        max_tokens=request.max_tokens,
        grammar=f"{grammar}\n{TERMINALS}",
        stop=stop,
        sampling=request.sampling,
        varying=request.varying,
    )


def choices(request: Request, step: str, answer: str, eager: bool = True) -> str:
    """What may come next, as a grammar's alternatives.

    An `eager` strategy takes a step before it answers, unless that could force the model to change something.
    """
    turn = current_turn(request.messages)
    has_replied = any(message.role == "assistant" for message in turn)
    opening = not has_replied and not any(message.role == "tool" for message in request.messages)
    if not request.callable or turn[-1].text == REPEATED:
        return answer
    only_reads = all(tool.effects == "read" for tool in request.callable)
    return step if eager and opening and only_reads else f"({step} | {answer})"


def unless_repeated(request: Request, reply: Reply) -> Reply:
    """A call that failed may be tried once more."""
    tools, recent = {tool.name: tool for tool in request.tools}, finished_calls(current_turn(request.messages))[-2:]
    for call in reply.calls:
        arguments = tools[call.name].mend(call.arguments) if call.name in tools else call.arguments
        same = [old for old in recent if (old.name, old.arguments) == (call.name, arguments)]
        if len(same) > 1 or any(old.error is None for old in same):
            return replace(reply, problem=REPEATED)
    return reply


def split_final(reply: str, mark: str = FINAL) -> tuple[str, str | None]:
    """What stands before the mark of an answer, and the answer if there is one."""
    before, *rest = re.split(rf"\**{mark[:-1]}\**\s*[:：]\**", reply, maxsplit=1, flags=re.IGNORECASE)
    return before.strip(), rest[0].strip() if rest else None


def answered(answer: str, like_a_step: bool) -> Reply:
    """An answer that could be taken for a step keeps its mark in the log."""
    return Reply(f"{FINAL} {answer}" if like_a_step else answer)


def finish(message: Message) -> Finish:
    return Finish(message.text.removeprefix(f"{FINAL} "))


def only_input(tool: Tool) -> str | None:
    """The parameter of a tool that needs just one."""
    names = tool.parameters.get("required") or list(tool.parameters.get("properties", ()))
    return names[0] if len(names) == 1 else None


def search_tool(request: Request, strategy: str) -> tuple[Tool, str]:
    """The one tool that a strategy searches with, and its parameter."""
    able = [(tool, name) for tool in request.tools if (name := only_input(tool))]
    named = [pair for pair in able if "search" in pair[0].name.lower()]
    if len(able) != 1 and len(named) != 1:
        raise UsageError(
            f"The {strategy} strategy needs one tool that takes one string, or one with `search` in its name."
        )
    return able[0] if len(able) == 1 else named[0]


def input_of(call: Call) -> str:
    return " ".join(map(str, call.arguments.values()))
