"""Native function calling: run what the model calls, until it replies without a call."""

from ..core.messages import open_calls
from ..core.model import Request
from .actions import Action, Execute, Finish, Generate


def functions(request: Request) -> Action:
    if calls := open_calls(request.messages):
        return Execute(tuple(calls))
    last = request.messages[-1]
    return Finish(last.text) if last.role == "assistant" else Generate(request)
