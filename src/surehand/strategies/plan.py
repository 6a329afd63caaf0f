"""Plan first, then execute in waves: the steps of one wave need nothing from each other, and run together.

A step that uses earlier results gets its arguments from the model once those are in. A plan cannot name a field of
a result that it has not seen.
"""

import functools
import re
from dataclasses import dataclass

from ..core.messages import Call, Message, current_turn
from ..core.model import Reply, Request
from ..formats.dialects import make_call
from ..formats.lenient import Unreadable
from ..policy.catalogue import card
from ..policy.evidence import came_to_nothing
from . import text
from .actions import Action, Execute, Generate, Note
from .text import FINAL, quoted

MAX_STEPS, MAX_PLANS = 8, 3
_LINE = re.compile(r"^\s*(\d+)[.)] *`?([\w.:-]+)`?[ (]+(?:(\{.*\})|after ([\d, ]+):)", re.MULTILINE)
_FORM = 'Write each step as: 1. tool_name {"argument": ...}'
_FAILED = "That step failed. Write a new plan for what is still missing, or give the final answer."
_DONE = "The plan is done. If these results answer the question, give the final answer. If not, plan the rest."


@dataclass(frozen=True)
class _Step:
    number: str
    tool: str
    arguments: str | None  # None while they depend on earlier results
    wave: int


def _steps(plan: str, request: Request) -> list[_Step]:
    """Only reads overtake the steps before them, and none overtakes a change."""
    steps, reads = list[_Step](), {tool.name for tool in request.tools if tool.effects == "read"}
    for number, tool, arguments, after in _LINE.findall(plan.partition(FINAL)[0])[:MAX_STEPS]:
        needed = [] if arguments else [step for step in steps if step.number in re.findall(r"\d+", after)] or steps
        ordered = [step.wave for step in steps if not {tool, step.tool} <= reads]
        steps.append(_Step(number, tool, arguments or None, max([0, *ordered, *(step.wave + 1 for step in needed)])))
    return steps


def _failed(message: Message, request: Request) -> bool:
    """A change may return nothing."""
    [call] = message.calls
    read = any(tool.name == call.name and card(tool).reads for tool in request.tools)
    return came_to_nothing(message) if read else call.error is not None


def _calls(request: Request, steps: list[_Step]) -> tuple[Call, ...]:
    tools = {tool.name: tool for tool in request.tools}
    return tuple(make_call(step.tool, step.arguments, tools) for step in steps)


def plan_execute(request: Request, prompts: text.Prompts = None) -> Action:
    turn, last = current_turn(request.messages), request.messages[-1]
    plans = [i for i, m in enumerate(turn) if m.role == "assistant" and not m.calls and _steps(m.text, request)]
    system = text.system_prompt(request, "plan-execute", prompts, text.listed(request.tools))
    if last.role == "assistant" and len(turn) - 1 not in plans:
        return text.finish(last)
    since = turn[plans[-1] + 1 :] if plans else []
    if not plans or any(message.text in (_FAILED, _DONE) for message in since):
        shown = text.view(request, system, _write, _plan_grammar(request, len(plans) < MAX_PLANS))
        return Generate(shown, functools.partial(_read_plan, request), FINAL)
    if any(message.role == "tool" and _failed(message, request) for message in since):
        return Note(_FAILED)
    waves = sum(bool(message.calls) for message in since if message.role == "assistant")
    if not (wave := [step for step in _steps(turn[plans[-1]].text, request) if step.wave == waves]):
        return Note(_DONE)
    if all(step.arguments for step in wave):
        return Execute(_calls(request, wave))
    if last.role != "note":
        return Note(f"Write step {', '.join(step.number for step in wave)} with its arguments, from these results.")
    return Generate(
        text.view(request, system, _write, _wave_grammar(request, wave)), functools.partial(_read_wave, request)
    )


def _read_plan(request: Request, reply: str) -> Reply:
    plan, answer = text.split_final(reply)
    if not (steps := _steps(plan, request)):
        if answer is None and any(re.match(rf"1[.)]\W*{re.escape(tool.name)}\b", plan) for tool in request.tools):
            return Reply(problem=_FORM)
        answer = plan if answer is None else answer
        return text.answered(answer, bool(_LINE.search(answer)))
    try:
        _calls(request, [step for step in steps if step.arguments])
    except Unreadable as error:
        return Reply(problem=f"The plan could not be read: {error}. Write it again.")
    return Reply(plan)


def _read_wave(request: Request, reply: str) -> Reply:
    try:
        calls = _calls(request, [step for step in _steps(reply, request) if step.arguments])
    except Unreadable:
        calls = ()
    return Reply(reply.strip(), calls) if calls else Reply(problem=_FORM)


def _rules(request: Request) -> str:
    return "\n".join(f"input{i}: {text.arguments_rule(request, tool)}" for i, tool in enumerate(request.tools))


def _plan_grammar(request: Request, may_plan: bool) -> str:
    tools = [(i, quoted(f"{tool.name} ")) for i, tool in enumerate(request.tools) if tool in request.callable]
    known = " | ".join(f"{name} input{i}" for i, name in tools)
    later = f'({" | ".join(name for _, name in tools)}) "after " /[1-8](, [1-8]){{0,3}}/ ": " LINE'
    rest = "".join(f' ("\\n{number}. " step' for number in range(2, MAX_STEPS + 1)) + ")?" * (MAX_STEPS - 1)
    answer = f'"{FINAL} " TEXT'
    if not (may_plan and tools):
        return f"start: {answer}"
    start = text.choices(request, f'"1. " ({known}){rest} "\\n\\n"?', answer, eager=False)
    return f"start: {start}\nstep: {known} | {later}\n{_rules(request)}"


def _wave_grammar(request: Request, wave: list[_Step]) -> str:
    index = {tool.name: i for i, tool in enumerate(request.tools)}
    lines = [f"{quoted(f'{step.number}. {step.tool} ')} input{index.get(step.tool, 0)}" for step in wave]
    return "start: " + ' "\\n" '.join(lines) + f"\n{_rules(request)}"


def _write(message: Message) -> str:
    if message.role == "tool":
        return f"{message.calls[0]} gave: {message.text}"
    answered = message.role == "assistant" and message.text and not _LINE.search(message.text)
    return f"{FINAL} {message.text}" if answered else message.text
