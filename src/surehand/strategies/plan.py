"""Plan first, then execute in waves: the steps of one wave need nothing from each other, and run together.

A step that uses earlier results gets its arguments from the model again once those are in. A plan cannot name a
field of a result that it has not seen.
"""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from ..core.messages import Call, Message, came_to_nothing, current_turn
from ..core.model import Reply, Request
from ..formats.dialects import make_call
from ..formats.lenient import Unreadable
from ..policy.identifiers import mentions
from . import text
from .actions import Action, Execute, Generate, Note
from .text import FINAL, quoted

MAX_STEPS, MAX_PLANS = 8, 3
_LINE = re.compile(r"^\s*(\d+)[.)] *`?([\w.:-]+)`?[ (]+(\{.*\})", re.MULTILINE)
_FORM = 'Write each step as: 1. tool_name {"argument": ...}'
_FAILED = "A step failed. Write a new plan for what is still missing, or give the final answer."
_DONE = "The plan is done. If these results answer the question, give the final answer. If not, plan the rest."


class _Step(NamedTuple):
    number: str
    call: Call
    waits: bool  # for earlier results
    wave: int


def _steps(plan: str, request: Request, before: Sequence[Message] = ()) -> list[_Step]:
    """Small models forget to refer to a step, so one with another tool waits too if its values have no source.

    Only reads overtake the steps before them, and none overtakes a change.
    """
    steps, tools = list[_Step](), {tool.name: tool for tool in request.tools}
    reads = {name for name, tool in tools.items() if tool.effects == "read"}
    known = " ".join(message.text for message in before if message.role != "assistant")
    for number, name, arguments in _LINE.findall(plan.partition(FINAL)[0])[:MAX_STEPS]:
        call = make_call(name, arguments, tools)
        needed = [step for step in steps if re.search(rf"(?i)(#|step ?){step.number}\b", arguments)]
        if not needed and not all(mentions(known, value) for value in call.arguments.values()):
            needed = [step for step in steps if step.call.name != call.name]
        ordered = [step.wave for step in steps if not {call.name, step.call.name} <= reads]
        steps.append(_Step(number, call, bool(needed), max([0, *ordered, *(step.wave + 1 for step in needed)])))
    return steps


def _is_plan(message: Message) -> bool:
    return message.role == "assistant" and not message.calls and bool(_LINE.search(message.text.partition(FINAL)[0]))


def _failed(message: Message, request: Request) -> bool:
    """A change may return nothing."""
    [call] = message.calls
    is_read = any(tool.name == call.name and tool.effects == "read" for tool in request.tools)
    return came_to_nothing(call) if is_read else call.error is not None


def plan_execute(request: Request, prompts: text.Prompts = None) -> Action:
    messages, last = request.messages, request.messages[-1]
    plans = [i for i in range(len(messages) - len(current_turn(messages)), len(messages)) if _is_plan(messages[i])]
    system = text.system_prompt(request, "plan-execute", prompts, text.listed(request.tools))
    if last.role == "assistant" and not _is_plan(last):
        return text.finish(last)
    since = messages[plans[-1] + 1 :] if plans else ()
    if not plans or any(message.text in (_FAILED, _DONE) for message in since):
        shown = text.view(request, system, _write, _plan_grammar(request, len(plans) < MAX_PLANS))
        return Generate(shown, functools.partial(_read_plan, request), FINAL)
    if any(message.role == "tool" and _failed(message, request) for message in since):
        return Note(_FAILED)
    steps = _steps(messages[plans[-1]].text, request, messages[: plans[-1]])
    done = sum(bool(message.calls) for message in since if message.role == "assistant")
    if not (wave := [step for step in steps if step.wave == done]):
        return Note(_DONE)
    if not any(step.waits for step in wave):
        return Execute([step.call for step in wave])
    if last.role != "note":
        return Note(f"Write step {', '.join(step.number for step in wave)} again, with the real values from above.")
    shown = text.view(request, system, _write, _wave_grammar(request, wave))
    return Generate(shown, lambda reply: _read_wave(request, reply))


def _read_plan(request: Request, reply: str) -> Reply:
    plan, answer = text.split_final(reply)
    try:
        if _steps(plan, request):
            return (
                Reply(problem=text.REPEATED)
                if any(m.text == plan for m in current_turn(request.messages))
                else Reply(plan)
            )
    except Unreadable as error:
        return Reply(problem=f"The plan could not be read: {error}. Write it again.")
    if answer is None and any(re.match(rf"1[.)]\W*{re.escape(tool.name)}\b", plan) for tool in request.tools):
        return Reply(problem=_FORM)
    answer = plan if answer is None else answer
    return text.answered(answer, bool(_LINE.search(answer)))


def _read_wave(request: Request, reply: str) -> Reply:
    try:
        calls = tuple(step.call for step in _steps(reply, request))
    except Unreadable:
        calls = ()
    return Reply(reply.strip(), calls) if calls else Reply(problem=_FORM)


def _rules(request: Request) -> str:
    return "\n".join(f"input{i}: {text.arguments_rule(request, tool)}" for i, tool in enumerate(request.tools))


def _plan_grammar(request: Request, may_plan: bool) -> str:
    steps = [f"{quoted(f'{tool.name} ')} input{i}" for i, tool in enumerate(request.tools) if tool in request.callable]
    answer = f'"{FINAL} " TEXT'
    if not (may_plan and steps):
        return f"start: {answer}"
    rest = "".join(f' ("\\n{n}. " ("answer" | step' for n in range(2, MAX_STEPS + 1)) + "))?" * (MAX_STEPS - 1)
    start = text.choices(request, f'"1. " step{rest}', answer)
    return f"start: {start}\nstep: {' | '.join(steps)}\n{_rules(request)}"


def _wave_grammar(request: Request, wave: list[_Step]) -> str:
    index = {tool.name: i for i, tool in enumerate(request.tools)}
    lines = [f"{quoted(f'{step.number}. {step.call.name} ')} input{index.get(step.call.name, 0)}" for step in wave]
    return "start: " + ' "\\n" '.join(lines) + f"\n{_rules(request)}"


def _write(message: Message) -> str:
    if message.role == "tool":
        return f"{message.calls[0]} gave: {message.text}"
    answered = message.role == "assistant" and message.text and not _LINE.search(message.text)
    return f"{FINAL} {message.text}" if answered else message.text
