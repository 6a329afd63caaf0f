"""Call a tool with no model, for HTTP and MCP clients. Its keys stay on the server."""

import asyncio
import functools
from collections.abc import Callable, Sequence
from typing import Any

from fastapi import APIRouter, HTTPException, Request
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field

from ..agent.teams import AgentTool, transfer_name
from ..agent.toolset import Bound
from ..agent.writes import Write
from ..core.context import Context
from ..core.media import File
from ..core.messages import Call
from ..core.openai import ERROR, new_call_id
from ..core.tools import Tool
from ..core.values import files_in, jsonable, result_text
from ..store import Store
from ..support.threads import in_thread
from .choices import Choices
from .deps import deps_of
from .files import Files
from .metrics import Metrics
from .queue import Queue, while_connected
from .runner import CONVERSATIONS
from .views import without_paths


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")
    arguments: dict[str, Any] = Field({}, description="A parameter that takes a file takes an upload's id.")
    approve: bool = Field(False, description="Needed for a tool with `approval`.")


class Hub:
    def __init__(self, choices: Choices, queue: Queue, metrics: Metrics, store: Store) -> None:
        self._store = store
        self._choices = choices
        self._queue = queue
        self._metrics = metrics
        self._transfers = {transfer_name(other.config) for other in choices.agent.handoffs}
        self._writes: set[asyncio.Task[tuple[Call, float]]] = set()
        # A token's direct calls count as one conversation.
        self.state: Callable[[str], dict[Any, Any]] = functools.lru_cache(CONVERSATIONS)(lambda _: {})

    def tools(self, allowed: frozenset[str] | None) -> list[Tool]:
        return list(filter(self.stands_alone, self._choices.allowed(allowed).values()))

    def stands_alone(self, tool: Tool) -> bool:
        is_teamwork = isinstance(tool, AgentTool) or tool.name in self._transfers
        return tool.function is not None and not is_teamwork

    async def call(
        self, request: Request, call: Call, files: Sequence[File], is_approved: bool = False
    ) -> tuple[Call, float]:
        """A read ends when its client hangs up. A write goes on, so that it is not cut in half."""
        owner = request.state.owner
        deps = await deps_of(request)
        context = Context(
            call_id=call.id,
            user=owner or None,
            deps=deps,
            files=tuple(files),
            state=self.state(owner),
            owner=owner,
            store=self._store,
        )
        tool = self._choices.tools[call.name]
        bound = self._choices.toolset.bind(call, context)
        if not is_approved and tool.needs_approval(call.arguments, context.files):
            raise HTTPException(409, f'{call.name} needs approval. Send "approve": true with the call.')
        if tool.effects == "read":
            return await self._call(call, bound, context, None)
        task = asyncio.create_task(self._call(call, bound, context, Write(f"hub of {owner}", call.name)))
        self._writes.add(task)
        task.add_done_callback(self._writes.discard)
        return await asyncio.shield(task)

    async def _call(self, call: Call, bound: Bound, context: Context, write: Write | None) -> tuple[Call, float]:
        toolset = self._choices.toolset
        async with self._queue.admit():
            done, seconds = await toolset.execute(call, bound, context, self._choices.agent.tool_timeout, write)
        self._metrics.call(done)
        if done.error is not None:
            done = Call(call.name, error=without_paths(done.error))
        return done, seconds


def router(hub: Hub, choices: Choices, files: Files) -> APIRouter:
    routes = APIRouter(prefix="/api/tools", tags=["tools"])

    @routes.get("")
    async def list_tools(request: Request) -> JSONResponse:
        """The tools that can be called alone."""
        tools = choices.describe(request.state.tools)
        return JSONResponse(jsonable([tool for tool in tools if hub.stands_alone(choices.tools[tool["name"]])]))

    @routes.post("/{name:path}")
    async def call_tool(request: Request, name: str, body: Arguments) -> JSONResponse:
        """Run one tool. If the tool itself fails, the status is 200 and `error` says why."""
        owner = request.state.owner
        tool = choices.tool(name, request.state.tools)
        attached: list[File] = []
        if not hub.stands_alone(tool):
            raise HTTPException(400, f"{name} works only inside a run. Start one at /api/runs.")

        def handle(value: Any) -> Any:
            if not isinstance(value, str):
                return value
            attached.append(files.find(owner, value))
            return attached[-1].handle

        def handles(value: Any) -> Any:
            return list(map(handle, value)) if isinstance(value, list) else handle(value)

        arguments = dict(tool.mend(body.arguments))
        for key in arguments.keys() & tool.media.keys():
            arguments[key] = await in_thread(functools.partial(handles, arguments[key]))
        call = Call(name, arguments, new_call_id())
        done, seconds = await while_connected(request, hub.call(request, call, attached, body.approve))
        text = result_text(done.result) if done.error is None else ERROR + done.error
        made = await in_thread(lambda: [files.keep(owner, file) for file in dict.fromkeys(files_in(done.result))])
        answer = {"result": done.result, "error": done.error, "text": text, "seconds": seconds, "files": made}
        return JSONResponse(jsonable(answer))

    return routes
