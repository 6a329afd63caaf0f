"""A single-turn case: one request, whose calls go to BFCL's AST checker and to our own validation."""

from collections.abc import Iterator, Sequence

from ...core.context import Context
from ...core.messages import Call, Message
from ...core.model import Model, Request, whole_reply
from ...core.tools import Tool
from ...support.errors import ContextOverflow, ToolError, UsageError
from ...support.threads import wait
from ..results import Attempt
from .cases import Case, make_tools, record
from .package import load


def judge(case: Case, calls: Sequence[Call]) -> list[str]:
    """What BFCL finds wrong."""
    if case.set.endswith("irrelevance"):
        return [f"called {calls[0].name}, though no tool fits"] if calls else []
    if not calls:
        return ["made no call"]
    if case.truth is None:
        return []
    check = load("eval_checker.ast_eval.ast_checker").ast_checker
    python, output = load("constants.enums").Language.PYTHON, [{call.name: call.arguments} for call in calls]
    try:
        verdict = check(case.entry["function"], output, case.truth, python, case.set, "surehand")
    except (AttributeError, KeyError, TypeError) as error:  # it trips over some values of the wrong shape
        return [f"BFCL's checker cannot read the calls: {error!r}"]
    if verdict["valid"]:
        return []
    return [next((text for text in verdict["error"] if isinstance(text, str)), verdict["error_type"])]


def _breaches(tools: Sequence[Tool], calls: Sequence[Call]) -> Iterator[str]:
    named = {tool.name: tool for tool in tools}
    for call in calls:
        try:
            if call.name not in named:
                raise ToolError("there is no such tool")
            named[call.name].bind(call.arguments, Context())
        except ToolError as error:
            yield f"breaks schema: {call.name}: {error}"


def attempt(model: Model, case: Case) -> Attempt:
    """As in BFCL, a reply that cannot be read counts as no call. An outage is no verdict, and is raised."""
    messages = tuple(Message(message["role"], message["content"]) for message in case.entry["question"][0])
    lines = [f"{message.role}: {message.text}" for message in messages]
    try:
        tools = make_tools(case.entry["function"])
    except UsageError as error:  # one faulty case must not stop the rest
        return Attempt([f"not asked: {error}"], lines)
    try:
        reply = wait(whole_reply(model, Request(messages, tools)))
    except ContextOverflow as error:
        return Attempt([f"not asked: {error}"], lines)
    calls = () if reply.problem else reply.calls
    lines += [f"{role}: {text}" for role, text in (("assistant", reply.text), ("note", reply.problem)) if text]
    problems = [*judge(case, calls), *_breaches(tools, calls)]
    return Attempt(problems, [*lines, record([calls])], reply.usage.generated)
