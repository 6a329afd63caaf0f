"""Whether a call may start: it is valid, has passed the guard, and has any approval that it needs."""

import asyncio
import time

from ..core.context import Context
from ..core.messages import Call, current_turn, files_of, finished_calls
from ..core.model import Request
from ..core.tools import Tool
from ..policy import guard
from ..policy.leaks import may_leak
from ..support.errors import ToolError
from ..support.threads import in_thread
from .scope import Scope
from .step import bind_allowed
from .teams import AgentTool
from .toolset import REPEATABLE, TIMED_OUT, Bound
from .writes import has_abandoned_write

INTERRUPTED = "was interrupted and may have taken effect. It needs approval to run again."
OVERTAKES = "needs approval to start, since an earlier write is still running."
PATIENCE = 5  # seconds that a write waits for an earlier one, before the run pauses
_CUT_OFF = "This call was interrupted and may have taken effect. Do not try it again."


class Pause(Exception):
    """The next call waits for the user."""


class Admission:
    def __init__(self, scope: Scope, request: Request) -> None:
        self._scope = scope
        self._run = scope.run
        self._request = request
        self._toolset = scope.agent.toolset

    async def admit(self, call: Call, context: Context) -> Bound | Call:
        """The function's arguments, or the finished call if the strategy or the user has answered it.

        It raises a `ToolError` for the model, or a `Pause` for the user.
        """
        decision = self._run.decisions.get(call.id)
        if decision and decision.verdict == "answered":
            return decision.call
        if call.result is not None or call.error is not None:
            return call
        if decision and decision.verdict == "rejected":
            raise ToolError(_CUT_OFF if self._was_cut_off(call) else guard.REJECTED)

        bound = self._bind(call, context)
        tool = self._toolset.tools[call.name]
        if tool.effects not in REPEATABLE and self._has_timed_out(call):
            raise ToolError("This call timed out and may have taken effect, so it is not repeated. Tell the user.")
        if not decision:
            self._check_undecided(tool, call)
        if tool.effects != "read" and not isinstance(tool, AgentTool):
            await self._wait_for_earlier_write(tool, call)
        return bound

    def _bind(self, call: Call, context: Context) -> Bound:
        if call.id in self._run.planned_calls:
            return self._toolset.bind(call, context)
        return bind_allowed(self._toolset, self._request, call, context)

    def _was_cut_off(self, call: Call) -> bool:
        return call.id in self._run.started and call.id not in self._run.children

    def _has_timed_out(self, call: Call) -> bool:
        done = finished_calls(current_turn(self._request.messages))
        errors = [earlier.error or "" for earlier in done if guard.is_same(earlier, call)]
        return any(error.startswith(TIMED_OUT) for error in errors)

    def _check_undecided(self, tool: Tool, call: Call) -> None:
        if call.id not in self._run.started:
            self._check_new(tool, call)
            return
        is_safe_to_repeat = tool.effects in REPEATABLE or isinstance(tool, AgentTool)
        if self._was_cut_off(call) and not is_safe_to_repeat:
            raise Pause(f"{call} {INTERRUPTED}")

    def _check_new(self, tool: Tool, call: Call) -> None:
        verdict = self._verdict(call)
        if verdict.kind == "refuse":
            raise ToolError(verdict.reason)
        if tool.function is None:
            raise Pause(f"{call} needs its result.")
        if tool.needs_approval(call.arguments, files_of(self._request.messages)):
            raise Pause(f"{call} needs approval.")
        if self.may_leak(tool, call):
            raise Pause(f"{call} needs approval: it could carry private data to an address that you did not give.")
        if verdict.kind != "doubt" or tool.approval is False:
            return
        if self._scope.is_unattended:
            raise ToolError(guard.UNCONFIRMED)
        raise Pause(f"{call} needs approval: {verdict.reason}.")

    def _verdict(self, call: Call) -> guard.Verdict:
        """A strategy's own calls do not go through the guard: their values come from code."""
        if call.id in self._run.planned_calls:
            return guard.Verdict()
        return guard.check_call(self._request.messages, self._request.tools, call)

    def may_leak(self, tool: Tool, call: Call) -> bool:
        if tool.exposure != "request" or tool.approval is False:
            return False
        if not self._holds_private_data():
            return False
        trusted = [self._scope.instructions, *self._scope.said_by_user]
        return may_leak(call, trusted, self._request.messages, self._request.tools)

    def _holds_private_data(self) -> bool:
        if self._run.private:
            return True
        private = {tool.name for tool in self._request.tools if tool.exposure == "private"}
        return any(call.name in private for call in finished_calls(self._request.messages))

    async def _wait_for_earlier_write(self, tool: Tool, call: Call) -> None:
        """It may be about to end. If it does not, only the user can let this one overtake it."""
        if self._may_overtake(call):
            return
        timeout = tool.timeout or self._scope.agent.tool_timeout or PATIENCE
        deadline = time.monotonic() + min(PATIENCE, timeout)
        while await self._earlier_write_is_running():
            if time.monotonic() > deadline:
                raise Pause(f"{call} {OVERTAKES}")
            await asyncio.sleep(0.05)

    def _may_overtake(self, call: Call) -> bool:
        if call.id not in self._run.decisions:
            return False
        return self._run.decided_pauses[call.id][-1].endswith(OVERTAKES)

    async def _earlier_write_is_running(self) -> bool:
        conversation = self._run.conversation
        if has_abandoned_write(conversation):
            return True
        store = self._scope.store
        if store is None:
            return False
        return await in_thread(lambda: store.leases.has_write(conversation))
